/* Old calls, as C, C++ or CUDA, for the mock alone. OLD keeps to what that release had. */
#ifdef __cplusplus
extern "C" {
#endif
#include <cuda.h>
#include <cuda_runtime_api.h>
#ifdef __cplusplus
}
#endif
#include <stdio.h>

struct own { int clockRate, texture; };
int computeMode = 5;

int main(void) {
    struct cudaDeviceProp p;
    struct own own = {7, 0};
    int clockRate = own.clockRate;
    size_t count = 3, limit;
    enum cudaFuncCache cache;
    CUcontext context;
    cudaGraphNode_t node = 0;

    printf("error %d\n", cudaGetDeviceProperties(&p, 2));
    cudaGetDeviceProperties(&p, 1);
    printf("%d %d, own %d %d\n", p.major, p.multiProcessorCount, clockRate, computeMode);
    printf("%d %d %d %d\n", p.clockRate, p.memoryClockRate, p.deviceOverlap, p.kernelExecTimeoutEnabled);
    printf("%d %d %d %d\n", p.computeMode, p.singleToDoublePrecisionPerfRatio, p.maxTexture1DLinear, p.cooperativeMultiDeviceLaunch);

    cudaThreadSynchronize();
    cudaThreadSetLimit(cudaLimitMallocHeapSize, 64);
    cudaThreadSetCacheConfig(cudaFuncCachePreferL1);
    cudaThreadGetLimit(&limit, cudaLimitMallocHeapSize);
    cudaThreadGetCacheConfig(&cache);
    printf("got %d %d\n", (int)limit, cache);
    cudaThreadExit();

    cudaMemPrefetchAsync(&p, 16, 1, (cudaStream_t)9);
    cudaMemPrefetchAsync(&p, 16, cudaCpuDeviceId, 0);
    cudaMemAdvise(&p, 16, cudaMemAdviseSetAccessedBy, 1);
    cudaMemAdvise(&p, 16, cudaMemAdviseSetAccessedBy, cudaCpuDeviceId);
    cudaGraphGetEdges(0, 0, 0, &count);
    cudaGraphNodeGetDependencies(0, 0, &count);
    cudaGraphNodeGetDependentNodes(0, 0, &count);
    cudaGraphAddDependencies(0, 0, 0, count);
    cudaGraphRemoveDependencies(0, 0, 0, count);

    cuMemPrefetchAsync(8, 16, 1, (CUstream)9);
    cuMemPrefetchAsync(8, 16, CU_DEVICE_CPU, 0);
    cuMemAdvise(8, 16, CU_MEM_ADVISE_SET_ACCESSED_BY, 1);
    cuMemAdvise(8, 16, CU_MEM_ADVISE_SET_ACCESSED_BY, CU_DEVICE_CPU);
    cuGraphGetEdges(0, 0, 0, &count);
    cuGraphNodeGetDependencies(0, 0, &count);
    cuGraphNodeGetDependentNodes(0, 0, &count);
    cuGraphAddDependencies(0, 0, 0, count);
    cuGraphRemoveDependencies(0, 0, 0, count);

    cudaStreamGetCaptureInfo_v2(0, 0, 0, 0, 0, &count);
    cudaStreamUpdateCaptureDependencies(0, 0, count, 1);
    cudaStreamUpdateCaptureDependencies(0, 0, 0, 1);
    cudaStreamUpdateCaptureDependencies(0, &node, 0, cudaStreamSetCaptureDependencies);
    cuCtxCreate(&context, 4, 1);
#if !defined(OLD) || OLD >= 12
    cudaGraphAddNode(0, 0, 0, count, 0);
    cuGraphAddNode(0, 0, 0, count, 0);
#endif
#if !defined(OLD) || OLD < 12
    {
        void* function;
        printf("found %d\n", cuGetProcAddress("cuInit", &function, 11030, 0));
        printf("found %d\n", cuGetProcAddress("cuNoSuch", &function, 11030, 0));
    }
#endif
    printf("attribute %d\n", cudaDevAttrMaxTimelineSemaphoreInteropSupported);
    return 0;
}
