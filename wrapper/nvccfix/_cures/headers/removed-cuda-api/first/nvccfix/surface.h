/* A call on a surface reference has as many arguments as one on an object, so no macro can tell them apart. */
#ifndef NVCCFIX_SURFACE_H
#define NVCCFIX_SURFACE_H
#include "refusal.h"

template <class T, int dimensions = 1> struct surface { NVCCFIX_REFUSE(T, surface, "a surface reference"); };
#endif
