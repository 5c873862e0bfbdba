/* The real header would read the runtime's from beside it, past their wrappers. */
#include "../first/nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/cuda_profiler_api.h>
#else
#pragma GCC system_header
#include_next <cuda_profiler_api.h>
#endif
#include "../first/nvccfix/after_runtime.h"
