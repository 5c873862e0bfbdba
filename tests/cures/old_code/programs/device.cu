// CUDA 12.9: a device's old properties, and the calls that steered its thread.
#include "support.h"

int main() {
    cudaDeviceProp p;
    CHECK(cudaGetDeviceProperties(&p, 0));
    CHECK(cudaGetLastError());
    printf("%d %d %d %d\n", p.clockRate, p.memoryClockRate, p.deviceOverlap, p.kernelExecTimeoutEnabled);
    printf("%d %d %d %d\n", p.computeMode, p.singleToDoublePrecisionPerfRatio, p.maxTexture1DLinear, p.cooperativeMultiDeviceLaunch);

    size_t limit;
    cudaFuncCache cache;
    CHECK(cudaThreadSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    CHECK(cudaThreadGetLimit(&limit, cudaLimitMallocHeapSize));
    CHECK(cudaThreadSetCacheConfig(cudaFuncCachePreferL1));
    CHECK(cudaThreadGetCacheConfig(&cache));
    printf("%zu %d\n", limit, cache);
    CHECK(cudaThreadSynchronize());
    CHECK(cudaThreadExit());
}
