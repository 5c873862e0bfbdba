#if defined(_MSC_VER) && __has_include(<../cccl/thrust/functional.h>)
#include <../cccl/thrust/functional.h>
#elif defined(_MSC_VER)
#include <../include/thrust/functional.h>
#else
#pragma GCC system_header
#include_next <thrust/functional.h>
#endif
#include "../../first/nvccfix/thrust.h"
