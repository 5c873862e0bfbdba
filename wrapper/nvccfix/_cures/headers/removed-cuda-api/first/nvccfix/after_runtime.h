/* Read after a header that may have led to the runtime's. If it did not, the file is left as it was. */
#if defined(hostNumaMultinodeIpcSupported) && defined(__DRIVER_TYPES_H__)
#define NVCCFIX_HAS_DEVICE_FIELDS
#endif
#undef hostNumaMultinodeIpcSupported

#if defined(__CUDA_RUNTIME_API_H__) && defined(CUDART_VERSION) && !defined(__CUDA_INTERNAL_COMPILATION__)
#if CUDART_VERSION >= 13000
#include "properties.h"
#include "runtime.h"
#endif
#if CUDART_VERSION >= 12000 && (!defined(NVCCFIX_PARTS_REMOVED_CUDA_API) || defined(NVCCFIX_PART_TEXTURES))
#include "texture_arrays.h"
#endif
#endif
