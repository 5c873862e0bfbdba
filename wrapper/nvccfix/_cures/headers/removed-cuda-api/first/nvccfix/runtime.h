/* What CUDA 13 removed from the runtime API, or gave another signature. */
#ifndef NVCCFIX_RUNTIME_H
#define NVCCFIX_RUNTIME_H
#include "graph_edges.h"

#ifdef __cplusplus
extern "C++" { /* projects include CUDA inside extern "C" */
#endif

#if !defined(cudaThreadSynchronize) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadSynchronize))
NVCCFIX_RESTORED cudaError_t cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
#endif
#if !defined(cudaThreadExit) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadExit))
NVCCFIX_RESTORED cudaError_t cudaThreadExit(void) { return cudaDeviceReset(); }
#endif
#if !defined(cudaThreadSetLimit) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadSetLimit))
NVCCFIX_RESTORED cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
#endif
#if !defined(cudaThreadGetLimit) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadGetLimit))
NVCCFIX_RESTORED cudaError_t cudaThreadGetLimit(size_t* value, enum cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
#endif
#if !defined(cudaThreadSetCacheConfig) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadSetCacheConfig))
NVCCFIX_RESTORED cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }
#endif
#if !defined(cudaThreadGetCacheConfig) && (defined(NVCCFIX_GIVES_WAY) || !defined(NVCCFIX_OWN_cudaThreadGetCacheConfig))
NVCCFIX_RESTORED cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
#endif

static __inline struct cudaMemLocation nvccfix_location(int device) {
    struct cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

#ifdef __cplusplus
NVCCFIX_RESTORED cudaError_t cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(memory, size, nvccfix_location(device), 0, stream);
}
NVCCFIX_RESTORED cudaError_t cudaMemAdvise(const void* memory, size_t size, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(memory, size, advice, nvccfix_location(device));
}
NVCCFIX_RESTORED cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
        unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count);
}

/* Edge data now stands where the count stood, so a literal 0 there fits both. The conversion keeps this old form from
   taking a new call's NULL. */
struct nvccfix_count {
    size_t value;
    nvccfix_count(size_t count) : value(count) {}
};
NVCCFIX_RESTORED cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
        nvccfix_count count, unsigned flags = 0) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, (const cudaGraphEdgeData*)NULL, count.value, flags);
}
static inline bool nvccfix_is_flag(cudaStreamUpdateCaptureDependenciesFlags) { return true; }
template <class Number> static inline bool nvccfix_is_flag(Number) { return false; }
/* The last argument is no count if it is a flag by its type, or if there are no nodes to count. */
template <class Last> static inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
        cudaGraphNode_t* nodes, const cudaGraphEdgeData* data, Last last) {
    if (nodes && !nvccfix_is_flag(last)) return cudaStreamUpdateCaptureDependencies(stream, nodes, data, (size_t)last, 0);
    return cudaStreamUpdateCaptureDependencies(stream, nodes, data, 0, (unsigned)last);
}
#else
static __inline cudaError_t nvccfix_cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream) {
    return cudaMemPrefetchAsync(memory, size, nvccfix_location(device), 0, stream);
}
static __inline cudaError_t nvccfix_cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus* status,
        unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count);
}
static __inline cudaError_t nvccfix_cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
        size_t count, unsigned flags) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, NULL, count, flags);
}
#ifdef cudaMemPrefetchAsync /* each thread has its own default stream */
#define cudaMemPrefetchAsync_ptsz(...) NVCCFIX_BY_COUNT(4, cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz, __VA_ARGS__)
#define cudaStreamGetCaptureInfo_ptsz(...) \
    NVCCFIX_BY_COUNT(6, cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_ptsz, __VA_ARGS__)
#define cudaStreamUpdateCaptureDependencies_ptsz(...) \
    NVCCFIX_BY_COUNT(4, cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_ptsz, __VA_ARGS__)
#else
#define cudaMemPrefetchAsync(...) NVCCFIX_BY_COUNT(4, cudaMemPrefetchAsync, cudaMemPrefetchAsync, __VA_ARGS__)
#define cudaStreamGetCaptureInfo(...) NVCCFIX_BY_COUNT(6, cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo, __VA_ARGS__)
#define cudaStreamUpdateCaptureDependencies(...) \
    NVCCFIX_BY_COUNT(4, cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies, __VA_ARGS__)
#endif
#if defined(__GNUC__) || __STDC_VERSION__ >= 201112L
static __inline cudaError_t nvccfix_cudaMemAdvise(const void* memory, size_t size, enum cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(memory, size, advice, nvccfix_location(device));
}
#define cudaMemAdvise(memory, size, advice, ...) \
    _Generic((__VA_ARGS__), struct cudaMemLocation: cudaMemAdvise, default: nvccfix_cudaMemAdvise)(memory, size, advice, __VA_ARGS__)
#endif
#endif

NVCCFIX_PLAIN_EDGES(cudaError_t, cuda, cudaGraph_t, cudaGraphNode_t, struct cudaGraphNodeParams)
#define cudaGraphGetEdges(...) NVCCFIX_BY_COUNT(4, cudaGraphGetEdges, cudaGraphGetEdges, __VA_ARGS__)
#define cudaGraphAddNode(...) NVCCFIX_BY_COUNT(5, cudaGraphAddNode, cudaGraphAddNode, __VA_ARGS__)
#define cudaGraphAddDependencies(...) NVCCFIX_BY_COUNT(4, cudaGraphAddDependencies, cudaGraphAddDependencies, __VA_ARGS__)
#define cudaGraphRemoveDependencies(...) NVCCFIX_BY_COUNT(4, cudaGraphRemoveDependencies, cudaGraphRemoveDependencies, __VA_ARGS__)
#define cudaGraphNodeGetDependencies(...) NVCCFIX_BY_COUNT(3, cudaGraphNodeGetDependencies, cudaGraphNodeGetDependencies, __VA_ARGS__)
#define cudaGraphNodeGetDependentNodes(...) NVCCFIX_BY_COUNT(3, cudaGraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes, __VA_ARGS__)

/* CUDA 12's names for what are now the only versions. */
#define cudaEventElapsedTime_v2 cudaEventElapsedTime
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaDevAttrMaxTimelineSemaphoreInteropSupported cudaDevAttrTimelineSemaphoreInteropSupported

#ifdef __cplusplus
}
#endif
#endif
