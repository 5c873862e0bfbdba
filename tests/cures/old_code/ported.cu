// Written for CUDA 13, with fallbacks of its own. The shims must change nothing.
#include <cuda.h>

#include <cstdio>

inline cudaError_t cudaThreadSynchronize() { return puts("own synchronize"), cudaSuccess; }
#define cudaThreadExit cudaDeviceReset
inline cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t) { return puts("own prefetch"), cudaSuccess; }
inline CUresult cuCtxCreate(CUcontext*, unsigned, CUdevice) { return puts("own context"), CUDA_SUCCESS; }

#define __any(vote) __any_sync(0xffffffff, vote)
#ifdef __CUDA_ARCH__
template <class T> __device__ T __shfl_xor(T value, int lane, int width = 32) { return __shfl_xor_sync(0x0f0f0f0f, value, lane, width); }
#endif
__device__ float saturate(float x) { return x < 0 ? 0 : x; }
__device__ int mul24 = 3;
struct Image {};
__device__ float tex2D(const Image&, int x, int y) { return x + y; }

__global__ void kernel(float* values, cudaTextureObject_t texture) {
    tex2D(values + 1, texture, 1.f, 2.f);
    *values = tex1Dfetch<float>(texture, 1) + __any(*values > 0) + saturate(values[2]) + mul24 + tex2D(Image(), 1, 2);
#ifdef __CUDA_ARCH__
    values[3] = __shfl_xor(values[3], 1);
#endif
}

int main() {
    decltype(&cuGraphGetEdges) edges = cuGraphGetEdges;
    size_t count = 3;
    edges(nullptr, nullptr, nullptr, nullptr, &count);
    cuCtxCreate(nullptr, 4, 1);
    cudaGraphNode_t nodes[2] = {};
    cudaStreamUpdateCaptureDependencies(0, nodes, NULL, 2u);
    cudaStreamUpdateCaptureDependencies(0, nodes, nullptr, 2);
    cudaStreamUpdateCaptureDependencies(0, nodes, 0, count, 1);
    cuCtxCreate(nullptr, nullptr, 4, 1);
    cuMemAdvise(8, 16, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_HOST_NUMA, 2});
    cudaMemPrefetchAsync(nullptr, 16, {cudaMemLocationTypeDevice, 1}, 0);
    cudaMemPrefetchAsync(nullptr, 16, 1, nullptr);
    cudaGraphAddDependencies(nullptr, nullptr, nullptr, (cudaGraphEdgeData*)8, 3);
    cudaThreadSynchronize();
    cudaThreadExit();
}
