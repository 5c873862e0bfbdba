/* Tells the texture references of this program or library when an array is freed, in whichever of its files. */
#ifndef NVCCFIX_TEXTURE_ARRAYS_H
#define NVCCFIX_TEXTURE_ARRAYS_H

#ifdef __cplusplus
extern "C" {
#endif
#ifdef _WIN32
__declspec(selectany)
#else
__attribute__((weak, visibility("hidden")))
#endif
void (*nvccfix_forget_array)(const void*) = 0;
#ifdef __cplusplus
}
#endif

#if !defined(cudaFreeArray) && !defined(cudaFreeMipmappedArray)
static __inline cudaError_t nvccfix_cudaFreeArray(cudaArray_t array) {
    if (nvccfix_forget_array) nvccfix_forget_array(array);
    return cudaFreeArray(array);
}
static __inline cudaError_t nvccfix_cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
    if (nvccfix_forget_array) nvccfix_forget_array(array);
    return cudaFreeMipmappedArray(array);
}
#define cudaFreeArray nvccfix_cudaFreeArray
#define cudaFreeMipmappedArray nvccfix_cudaFreeMipmappedArray
#endif
#endif
