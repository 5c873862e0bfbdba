#include "nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/cuda_runtime_api.h>
#else
#pragma GCC system_header
#include_next <cuda_runtime_api.h>
#endif
#include "nvccfix/after_runtime.h"
