/* Read before a header that may lead to driver_types.h. Puts the fields that CUDA 13 dropped into the reserved end of
   cudaDeviceProp, which keeps its name, size and layout. CUDA 12 has no such last field. */
#if !defined(__DRIVER_TYPES_H__) && (!defined(NVCCFIX_PARTS_REMOVED_CUDA_API) || defined(NVCCFIX_PART_PROPERTIES))
#define hostNumaMultinodeIpcSupported \
        hostNumaMultinodeIpcSupported; \
        int reserved[48]; \
        int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode; \
        int singleToDoublePrecisionPerfRatio, maxTexture1DLinear, cooperativeMultiDeviceLaunch; \
    }; \
    struct nvccfix_replaced_fields { \
        int last_field
#endif
