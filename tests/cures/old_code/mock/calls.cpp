// Stands in for the runtime and the driver of CUDA 11, 12 or 13. It prints what each call means, in the same words for all.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>

#define NUMBER(pointer) (long)(pointer)
#define SAY(...) return printf(__VA_ARGS__), puts(""), cudaSuccess
#define DRIVER_SAYS(...) return printf(__VA_ARGS__), puts(""), CUDA_SUCCESS

static int attribute_of(int attribute, int device) {
    return attribute == cudaDevAttrTextureAlignment ? 512 : 1000 * (device + 1) + attribute;
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    if (device > 1) return cudaErrorInvalidDevice;
    memset(properties, 0, sizeof *properties);
    properties->major = 8;
    properties->multiProcessorCount = 84;
#if CUDART_VERSION < 13000
    properties->clockRate = attribute_of(cudaDevAttrClockRate, device);
    properties->memoryClockRate = attribute_of(cudaDevAttrMemoryClockRate, device);
    properties->deviceOverlap = attribute_of(cudaDevAttrGpuOverlap, device);
    properties->kernelExecTimeoutEnabled = attribute_of(cudaDevAttrKernelExecTimeout, device);
    properties->computeMode = attribute_of(cudaDevAttrComputeMode, device);
    properties->singleToDoublePrecisionPerfRatio = attribute_of(cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    properties->maxTexture1DLinear = attribute_of(cudaDevAttrMaxTexture1DLinearWidth, device);
    properties->cooperativeMultiDeviceLaunch = attribute_of(cudaDevAttrCooperativeMultiDeviceLaunch, device);
#endif
    return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    *value = attribute_of(attribute, device);
    return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() { SAY("synchronize"); }
void forget_device();
cudaError_t cudaDeviceReset() { forget_device(); SAY("reset"); }
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) { SAY("limit %d = %zu", limit, value); }
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) { return *value = 40 + limit, cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) { SAY("cache %d", config); }
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) { return *config = cudaFuncCachePreferEqual, cudaSuccess; }

#if CUDART_VERSION >= 13000
#define EDGES(Data) Data* data,
#define DATA NUMBER(data)
#define PLACE(Location) Location to
#define PLACE_AND_FLAGS(Location) Location to, unsigned flags
#define TYPE_AND_NUMBER to.type, to.id
#define FLAGS flags
#else
#define EDGES(Data)
#define DATA 0L
#define PLACE(Location) int device
#define PLACE_AND_FLAGS(Location) int device
#define TYPE_AND_NUMBER device < 0 ? 2 : 1, device < 0 ? 0 : device
#define FLAGS 0u
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v2

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
#endif

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*, cudaGraph_t*,
                                     const cudaGraphNode_t**, EDGES(const cudaGraphEdgeData*) size_t* count) {
    SAY("capture %ld %zu", DATA, *count);
}
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t, cudaGraphNode_t*, EDGES(const cudaGraphEdgeData) size_t count,
                                                unsigned flags) {
    SAY("update %ld %zu %u", DATA, count, flags);
}

#define TWIN_CALLS(Result, cu, Memory, Location, Advice, Graph, Node, Data, say) \
    Result cu##MemPrefetchAsync(Memory, size_t size, PLACE_AND_FLAGS(Location), cudaStream_t stream) { \
        say("prefetch %zu to %d:%d, flags %u, stream %ld", size, TYPE_AND_NUMBER, FLAGS, NUMBER(stream)); \
    } \
    Result cu##MemAdvise(Memory, size_t size, Advice advice, PLACE(Location)) { say("advise %zu %d at %d:%d", size, advice, TYPE_AND_NUMBER); } \
    Result cu##GraphGetEdges(Graph, Node*, Node*, EDGES(Data) size_t* count) { say("edges %ld %zu", DATA, *count); } \
    Result cu##GraphNodeGetDependencies(Node, Node*, EDGES(Data) size_t* count) { say("before %ld %zu", DATA, *count); } \
    Result cu##GraphNodeGetDependentNodes(Node, Node*, EDGES(Data) size_t* count) { say("after %ld %zu", DATA, *count); } \
    Result cu##GraphAddDependencies(Graph, const Node*, const Node*, EDGES(const Data) size_t count) { say("add %ld %zu", DATA, count); } \
    Result cu##GraphRemoveDependencies(Graph, const Node*, const Node*, EDGES(const Data) size_t count) { say("remove %ld %zu", DATA, count); }
TWIN_CALLS(cudaError_t, cuda, const void*, cudaMemLocation, cudaMemoryAdvise, cudaGraph_t, cudaGraphNode_t, cudaGraphEdgeData, SAY)
TWIN_CALLS(CUresult, cu, CUdeviceptr, CUmemLocation, CUmem_advise, CUgraph, CUgraphNode, CUgraphEdgeData, DRIVER_SAYS)

#if CUDART_VERSION >= 13000
CUresult cuCtxCreate(CUcontext*, CUctxCreateParams* data, unsigned flags, CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext*, unsigned flags, CUdevice device) {
#endif
    DRIVER_SAYS("context %ld, flags %u, device %d", DATA, flags, device);
}

// The driver has only cuInit. Each release answers for any other name as its cuda.h says.
static bool find(const char* name, void** function, int version, cuuint64_t flags) {
    printf("address %s %d %d\n", name, version, (int)flags);
    return (*function = strcmp(name, "cuInit") ? NULL : (void*)find);
}
#if CUDART_VERSION >= 12000
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags, CUdriverProcAddressQueryResult*) {
    return find(name, function, version, flags), CUDA_SUCCESS;
}
cudaError_t cudaGraphAddNode(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*, EDGES(const cudaGraphEdgeData) size_t count,
                             cudaGraphNodeParams*) {
    SAY("node %ld %zu", DATA, count);
}
CUresult cuGraphAddNode(CUgraphNode*, CUgraph, const CUgraphNode*, EDGES(const CUgraphEdgeData) size_t count, CUgraphNodeParams*) {
    DRIVER_SAYS("node %ld %zu", DATA, count);
}
#else
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
    return find(name, function, version, flags) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
#endif
