/* The real header would read the runtime's from beside it, past their wrappers. */
#include "nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/cuda_bf16.h>
#else
#pragma GCC system_header
#include_next <cuda_bf16.h>
#endif
#include "nvccfix/after_runtime.h"
