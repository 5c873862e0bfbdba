// Stands in for the runtime's memory, textures and launches, on two devices. No kernel runs: a launch prints what each
// texture would read. For CUDA 11 that is our model of references, and from 12 on it is the object in each slot.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {
struct Memory { int number; size_t size; cudaChannelFormatDesc format; };
struct Texture { cudaResourceDesc resource; cudaTextureDesc settings; size_t offset; };
struct Variable { std::string name; bool is_normalized_read; std::map<int, unsigned long long> object; };

// Programs register their variables before this file's constructors run.
auto& memories() { static auto* all = new std::map<const char*, Memory>; return *all; }
auto& textures() { static auto* all = new std::map<unsigned long long, Texture>; return *all; }
auto& variables() { static auto* all = new std::map<const void*, Variable>; return *all; }
int device, allocations, objects;
cudaError_t last_error;

cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t allocate(void* place, size_t size, const cudaChannelFormatDesc* format = nullptr) {
    char* start = (char*)memset(aligned_alloc(512, size / 512 * 512 + 512), 0, size);
    memories()[start] = {++allocations, size, format ? *format : cudaChannelFormatDesc()};
    return *(void**)place = start, cudaSuccess;
}
cudaError_t release(const void* start) { return memories().erase((const char*)start), cudaSuccess; }

const std::pair<const char* const, Memory>* holder(const void* address) {
    auto after = memories().upper_bound((const char*)address);
    return after != memories().begin() && address < (--after)->first + after->second.size ? &*after : nullptr;
}

// The programs' references are called ref_something. A slot's name ends with its own, and may hold the file's first too.
void add_variable(const void* variable, const char* name, bool is_normalized_read) {
    for (const char* start = strstr(name, "ref_"); start; start = strstr(start + 1, "ref_")) {
        variables()[variable] = {std::string(start, strspn(start, "abcdefghijklmnopqrstuvwxyz_")), is_normalized_read, {}};
    }
}

void describe(const std::string& name, const Texture& texture) {
    const auto& of = texture.resource.res;
    const auto* memory = holder(of.linear.devPtr);
    if (!memory) return;  // it was freed
    printf("  %s reads #%d", name.c_str(), memory->second.number);
    if (texture.resource.resType >= cudaResourceTypeLinear) {
        const auto& format = of.linear.desc;
        printf("+%td as %d.%d.%d.%d/%d, ", (char*)of.linear.devPtr - memory->first, format.x, format.y, format.z, format.w, format.f);
        if (texture.resource.resType == cudaResourceTypeLinear) printf("%zu bytes", of.linear.sizeInBytes);
        else printf("%zux%zu by %zu", of.pitch2D.width, of.pitch2D.height, of.pitch2D.pitchInBytes);
    }
    const auto& set = texture.settings;
    printf(": read %d, normalized %d, filter %d %d, address %d %d %d, others %d %u %g %g %g %d\n", set.readMode,
           set.normalizedCoords, set.filterMode, set.mipmapFilterMode, set.addressMode[0], set.addressMode[1], set.addressMode[2],
           set.sRGB, set.maxAnisotropy, set.mipmapLevelBias, set.minMipmapLevelClamp, set.maxMipmapLevelClamp,
           set.disableTrilinearOptimization);
}

cudaError_t launch() {
    std::map<std::string, Texture> bound;
    for (auto& [address, variable] : variables()) {
        if (!variable.object[device]) continue;
        bound[variable.name] = textures().at(variable.object[device]);
#if CUDART_VERSION < 12000
        const auto& reference = *(const textureReference*)address;
        auto& set = bound[variable.name].settings;
        memcpy(set.addressMode, reference.addressMode, sizeof set.addressMode);
        set.readMode = (cudaTextureReadMode)variable.is_normalized_read;
        set.normalizedCoords = reference.normalized;
#define SAME(field) set.field = reference.field
        SAME(filterMode), SAME(mipmapFilterMode), SAME(sRGB), SAME(maxAnisotropy), SAME(mipmapLevelBias);
        SAME(minMipmapLevelClamp), SAME(maxMipmapLevelClamp), SAME(disableTrilinearOptimization);
#endif
    }
    printf("launch on device %d\n", device);
    for (auto& [name, texture] : bound) describe(name, texture);
    return cudaSuccess;
}
}

void forget_device() {
    for (auto& each : variables()) each.second.object[device] = 0;
}

extern "C" {
void** __cudaRegisterFatBinary(void*) { return (void**)&device; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterFunction() {}
void __cudaInitModule() {}
void __cudaRegisterVar(void**, char* variable, char*, const char* name) { add_variable(variable, name, false); }
void __cudaRegisterTexture(void**, void* reference, void*, const char* name, int, int read) { add_variable(reference, name, read); }
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
int __cudaGetKernel() { return 0; }
int __cudaLaunchKernel() { return launch(); }
}
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t) { return launch(); }

cudaError_t cudaGetLastError() { cudaError_t error = last_error; return last_error = cudaSuccess, error; }
cudaError_t cudaGetDeviceCount(int* count) { return *count = 2, cudaSuccess; }
cudaError_t cudaGetDevice(int* current) { return *current = device, cudaSuccess; }
cudaError_t cudaSetDevice(int chosen) { return device = chosen, cudaSuccess; }
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) { return {x, y, z, w, kind}; }

cudaError_t cudaMalloc(void** place, size_t size) { return allocate(place, size); }
cudaError_t cudaMalloc3DArray(cudaArray_t* place, const cudaChannelFormatDesc* format, cudaExtent, unsigned) { return allocate(place, 1, format); }
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* place, const cudaChannelFormatDesc* format, cudaExtent, unsigned, unsigned) {
    return allocate(place, 1, format);
}
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* level, cudaMipmappedArray_const_t all, unsigned) { return *level = (cudaArray_t)all, cudaSuccess; }
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) { return *format = holder(array)->second.format, cudaSuccess; }
cudaError_t cudaFree(void* start) { return release(start); }
cudaError_t cudaFreeArray(cudaArray_t array) { return release(array); }
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) { return release(array); }
cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind) { return memcpy(to, from, size), cudaSuccess; }
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms*) { return cudaSuccess; }

#if CUDART_VERSION >= 12000
cudaError_t cudaMemcpyToSymbol(const void* slot, const void* from, size_t size, size_t, cudaMemcpyKind) {
    if (!variables().count(slot)) return fail(cudaErrorInvalidSymbol);
    return memcpy(&variables()[slot].object[device], from, size), cudaSuccess;
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* slot, size_t size, size_t, cudaMemcpyKind) {
    if (!variables().count(slot)) return fail(cudaErrorInvalidSymbol);
    return memcpy(to, &variables()[slot].object[device], size), cudaSuccess;
}
cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource, const cudaTextureDesc* settings,
                                    const cudaResourceViewDesc*) {
    bool is_array = resource->resType < cudaResourceTypeLinear;
    if (is_array && !holder(resource->res.array.array)) abort();  // the driver may do anything with a freed array
    if (!holder(resource->res.linear.devPtr)) return fail(cudaErrorInvalidValue);
    if (resource->resType == cudaResourceTypeMipmappedArray && !settings->normalizedCoords) return fail(cudaErrorInvalidValue);
    return textures()[*object = ++objects] = {*resource, *settings, 0}, cudaSuccess;
}
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    if (!textures().erase(object)) abort();
    return cudaSuccess;
}

static int address_range(size_t* start, size_t* size, const void* address) {
    return *start = (size_t)holder(address)->first, *size = holder(address)->second.size, 0;
}
static cudaError_t entry_point(const char* name, void** function) {
    return *function = strcmp(name, "cuMemGetAddressRange") ? nullptr : (void*)address_range, cudaSuccess;
}
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long, cudaDriverEntryPointQueryResult*) {
    return entry_point(name, function);
}
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long, cudaDriverEntryPointQueryResult*) {
    return entry_point(name, function);
}
#else
static cudaError_t bind(const textureReference* reference, cudaResourceType kind, const void* memory, size_t* offset,
                        const cudaChannelFormatDesc* format, size_t width = 0, size_t height = 0, size_t pitch = 0) {
    Texture texture = {};
    texture.offset = (size_t)memory % 512;
    if (texture.offset && !offset) return cudaErrorInvalidValue;
    if (offset) *offset = texture.offset;
    texture.resource.resType = kind;
    texture.resource.res.pitch2D = {(char*)memory - texture.offset, *format, width, height, pitch};
    return textures()[variables().at(reference).object[device] = ++objects] = texture, cudaSuccess;
}
cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* memory, const cudaChannelFormatDesc* format, size_t size) {
    if (size == ~0u) size = holder(memory)->first + holder(memory)->second.size - (const char*)memory;
    return bind(reference, cudaResourceTypeLinear, memory, offset, format, size + (size_t)memory % 512);
}
cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* memory, const cudaChannelFormatDesc* format,
                              size_t width, size_t height, size_t pitch) {
    return bind(reference, cudaResourceTypePitch2D, memory, offset, format, width, height, pitch);
}
cudaError_t cudaBindTextureToArray(const textureReference* reference, cudaArray_const_t array, const cudaChannelFormatDesc* format) {
    return bind(reference, cudaResourceTypeArray, array, nullptr, format);
}
cudaError_t cudaBindTextureToMipmappedArray(const textureReference* reference, cudaMipmappedArray_const_t array, const cudaChannelFormatDesc* format) {
    return bind(reference, cudaResourceTypeMipmappedArray, array, nullptr, format);
}
cudaError_t cudaUnbindTexture(const textureReference* reference) { return variables().at(reference).object[device] = 0, cudaSuccess; }
cudaError_t cudaGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
    auto object = variables().at(reference).object[device];
    return object ? *offset = textures()[object].offset, cudaSuccess : cudaErrorInvalidTextureBinding;
}
cudaError_t cudaGetTextureReference(const textureReference** found, const void* symbol) { return *found = (const textureReference*)symbol, cudaSuccess; }
#endif
