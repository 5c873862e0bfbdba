/* The driver API's old signatures. They are macros, so that a loader's decltype(&cuCtxCreate) still has one answer. */
#if defined(__cuda_cuda_h__) && CUDA_VERSION >= 12000 && !defined(NVCCFIX_DRIVER_H)
#define NVCCFIX_DRIVER_H
#include "graph_edges.h"

#if defined(NVCCFIX_PART_TEXTURES) && defined(NVCCFIX_USES_MODULE_TEXTURE)
#error "nvccfix: cuModuleGetTexRef cannot be imitated here (a texture reference found by its name); the last CUDA that builds it is 11.8"
#endif

#ifdef __cplusplus
extern "C++" { /* projects include CUDA inside extern "C" */
#endif

/* A function that the driver lacks now counts as a success. */
NVCCFIX_RESTORED CUresult nvccfix_cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
    CUresult result = cuGetProcAddress(name, function, version, flags, NULL);
    return result == CUDA_SUCCESS && function && !*function ? CUDA_ERROR_NOT_FOUND : result;
}
#ifdef cuGetProcAddress_v2 /* each thread has its own default stream */
#define cuGetProcAddress_v2_ptsz(...) NVCCFIX_BY_COUNT(4, cuGetProcAddress, cuGetProcAddress_v2_ptsz, __VA_ARGS__)
#else
#define cuGetProcAddress_v2(...) NVCCFIX_BY_COUNT(4, cuGetProcAddress, cuGetProcAddress_v2, __VA_ARGS__)
#endif

#if CUDA_VERSION >= 13000
NVCCFIX_RESTORED CUresult nvccfix_cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
    return cuCtxCreate(context, NULL, flags, device);
}
#define cuCtxCreate_v4(...) NVCCFIX_BY_COUNT(3, cuCtxCreate, cuCtxCreate_v4, __VA_ARGS__)

NVCCFIX_PLAIN_EDGES(CUresult, cu, CUgraph, CUgraphNode, CUgraphNodeParams)
#define cuGraphGetEdges_v2(...) NVCCFIX_BY_COUNT(4, cuGraphGetEdges, cuGraphGetEdges_v2, __VA_ARGS__)
#define cuGraphAddNode_v2(...) NVCCFIX_BY_COUNT(5, cuGraphAddNode, cuGraphAddNode_v2, __VA_ARGS__)
#define cuGraphAddDependencies_v2(...) NVCCFIX_BY_COUNT(4, cuGraphAddDependencies, cuGraphAddDependencies_v2, __VA_ARGS__)
#define cuGraphRemoveDependencies_v2(...) NVCCFIX_BY_COUNT(4, cuGraphRemoveDependencies, cuGraphRemoveDependencies_v2, __VA_ARGS__)
#define cuGraphNodeGetDependencies_v2(...) NVCCFIX_BY_COUNT(3, cuGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2, __VA_ARGS__)
#define cuGraphNodeGetDependentNodes_v2(...) NVCCFIX_BY_COUNT(3, cuGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2, __VA_ARGS__)

static __inline CUmemLocation nvccfix_driver_location(CUdevice device) {
    CUmemLocation location;
    location.type = device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = device == CU_DEVICE_CPU ? 0 : device;
    return location;
}

NVCCFIX_RESTORED CUresult nvccfix_cuMemPrefetchAsync(CUdeviceptr memory, size_t size, CUdevice device, CUstream stream) {
    return cuMemPrefetchAsync(memory, size, nvccfix_driver_location(device), 0, stream);
}
#define cuMemPrefetchAsync_v2(...) NVCCFIX_BY_COUNT(4, cuMemPrefetchAsync, cuMemPrefetchAsync_v2, __VA_ARGS__)
#define cuMemPrefetchAsync_v2_ptsz(...) NVCCFIX_BY_COUNT(4, cuMemPrefetchAsync, cuMemPrefetchAsync_v2_ptsz, __VA_ARGS__)

/* Only the type of the last argument tells the old call from the new. */
NVCCFIX_RESTORED CUresult nvccfix_cuMemAdvise(CUdeviceptr memory, size_t size, CUmem_advise advice, CUdevice device) {
    return cuMemAdvise(memory, size, advice, nvccfix_driver_location(device));
}
#ifdef __cplusplus
static inline CUresult nvccfix_cuMemAdvise(CUdeviceptr memory, size_t size, CUmem_advise advice, CUmemLocation location) {
    return cuMemAdvise(memory, size, advice, location);
}
#define cuMemAdvise_v2(...) nvccfix_cuMemAdvise(__VA_ARGS__)
#elif defined(__GNUC__) || __STDC_VERSION__ >= 201112L
#define cuMemAdvise_v2(memory, size, advice, ...) \
    _Generic((__VA_ARGS__), CUmemLocation: cuMemAdvise_v2, default: nvccfix_cuMemAdvise)(memory, size, advice, __VA_ARGS__)
#endif
#endif

#ifdef __cplusplus
}
#endif
#endif
