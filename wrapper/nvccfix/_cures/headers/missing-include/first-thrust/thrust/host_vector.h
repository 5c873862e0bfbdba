/* A file for the host compiler gets the rest of Thrust only if it uses Thrust at all. */
#if defined(_MSC_VER) && __has_include(<../cccl/thrust/host_vector.h>)
#include <../cccl/thrust/host_vector.h>
#elif defined(_MSC_VER)
#include <../include/thrust/host_vector.h>
#else
#pragma GCC system_header
#include_next <thrust/host_vector.h>
#endif
#include "../nvccfix/thrust_headers.h"
