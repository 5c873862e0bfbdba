/* The real header would read the cufft.h beside it. */
#include <cufft.h>
#ifdef _MSC_VER
#include <../include/cufftXt.h>
#else
#pragma GCC system_header
#include_next <cufftXt.h>
#endif
