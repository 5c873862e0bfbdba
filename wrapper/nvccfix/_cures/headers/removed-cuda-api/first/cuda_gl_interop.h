/* The real header would read the runtime's from beside it, past their wrappers. */
#include "nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/cuda_gl_interop.h>
#else
#pragma GCC system_header
#include_next <cuda_gl_interop.h>
#endif
#include "nvccfix/after_runtime.h"
