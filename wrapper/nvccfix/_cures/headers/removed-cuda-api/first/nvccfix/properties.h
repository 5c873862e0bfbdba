/* Fills the old fields of cudaDeviceProp. */
#ifndef NVCCFIX_PROPERTIES_H
#define NVCCFIX_PROPERTIES_H

#ifdef NVCCFIX_HAS_DEVICE_FIELDS
/* The build stops here if a later CUDA has put fields of its own where ours are. */
#define NVCCFIX_FIELDS_FIT (sizeof(((struct nvccfix_replaced_fields*)0)->reserved) == 56 * sizeof(int))
#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))
static_assert(NVCCFIX_FIELDS_FIT,
    "nvccfix: cudaDeviceProp cannot be imitated here (no room for its old fields); the last CUDA that builds it is 12.9");
#else
typedef char nvccfix_old_fields_need_cuda_12_9[NVCCFIX_FIELDS_FIT ? 1 : -1];
#endif
#endif

/* By position, since a file that does not see the fields may fill the struct for one that does. */
static __inline cudaError_t nvccfix_fill_old_fields(struct cudaDeviceProp* properties, int device) {
    const enum cudaDeviceAttr attributes[8] = {
        cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrGpuOverlap, cudaDevAttrKernelExecTimeout,
        cudaDevAttrComputeMode, cudaDevAttrSingleToDoublePrecisionPerfRatio, cudaDevAttrMaxTexture1DLinearWidth,
        (enum cudaDeviceAttr)96 /* the driver still knows it */};
    int* fields = (int*)(properties + 1) - 8;
    cudaError_t error = cudaSuccess;
    int i;
    for (i = 0; i < 7 && error == cudaSuccess; ++i) error = cudaDeviceGetAttribute(&fields[i], attributes[i], device);
    if (error == cudaSuccess && cudaDeviceGetAttribute(&fields[7], attributes[7], device) != cudaSuccess) {
        fields[7] = 0;
        cudaGetLastError(); /* or the program's next check would blame its own launch */
    }
    return error;
}

#ifndef cudaGetDeviceProperties
static __inline cudaError_t nvccfix_cudaGetDeviceProperties(struct cudaDeviceProp* properties, int device) {
    cudaError_t error = cudaGetDeviceProperties(properties, device);
    return error == cudaSuccess ? nvccfix_fill_old_fields(properties, device) : error;
}
#define cudaGetDeviceProperties nvccfix_cudaGetDeviceProperties
#endif
#endif
