/* nvcc leaves the runtime's structs out of the host code that it generates, which then reads them from here. */
#ifdef __CUDA_INTERNAL_COMPILATION__
#define nvccfix_replaced_fields nvccfix_replaced_fields_again
#endif
#include "nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/builtin_types.h>
#else
#pragma GCC system_header
#include_next <builtin_types.h>
#endif
#undef nvccfix_replaced_fields
#include "nvccfix/after_runtime.h"
