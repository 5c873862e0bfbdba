/* nvcc reads this header before anything else. */
#if defined(NVCCFIX_PART_WAITING) && !defined(CUDA_FORCE_CDP1_IF_SUPPORTED)
#define CUDA_FORCE_CDP1_IF_SUPPORTED /* the old way for a kernel to start kernels, in which it can wait for them */
#endif
#include "nvccfix/before_runtime.h"
#include "nvccfix/warp_votes.h"
#ifdef _MSC_VER
#include <../include/cuda_runtime.h>
#else
#pragma GCC system_header
#include_next <cuda_runtime.h>
#endif
#include "nvccfix/after_runtime.h"
#include "nvccfix/warp.h"
#if defined(__NVCC__) && defined(__CUDACC__) && defined(CUDART_VERSION) && (__cplusplus >= 201103L || defined(_MSC_VER))
#include "nvccfix/intrinsics.h"
#if defined(NVCCFIX_TEXTURE_ARRAYS_H) && !defined(NVCCFIX_OWN_texture)
#include "nvccfix/texture_fetch.h"
#endif
#if CUDART_VERSION >= 12000 && defined(NVCCFIX_USES_SURFACE)
#include "nvccfix/surface.h"
#endif
#endif
