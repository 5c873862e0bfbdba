/* Three error codes that cuFFT never returns now. They go back into the enum, or a `case` would draw a warning. */
#include <cuda_runtime_api.h>
#if CUDART_VERSION >= 13000
#define CUFFT_NO_WORKSPACE \
    CUFFT_INCOMPLETE_PARAMETER_LIST = 0xA, CUFFT_PARSE_ERROR = 0xC, CUFFT_LICENSE_ERROR = 0xF, CUFFT_NO_WORKSPACE
#endif
#ifdef _MSC_VER
#include <../include/cufft.h>
#else
#pragma GCC system_header
#include_next <cufft.h>
#endif
#undef CUFFT_NO_WORKSPACE
