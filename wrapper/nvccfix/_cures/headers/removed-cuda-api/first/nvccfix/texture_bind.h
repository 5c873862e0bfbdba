/* cudaBindTexture and its kin, for a reference and for a pointer to one. */
#ifndef NVCCFIX_TEXTURE_BIND_H
#define NVCCFIX_TEXTURE_BIND_H
#include "texture_slots.h"

#if CUDART_VERSION >= 13000
#define NVCCFIX_FIND_IN_DRIVER cudaGetDriverEntryPointByVersion
#define NVCCFIX_VERSION(version) version,
#else
#define NVCCFIX_FIND_IN_DRIVER cudaGetDriverEntryPoint
#define NVCCFIX_VERSION(version)
#endif
#ifndef _WIN32 /* only a binding with no size needs it, so a program that brings its own runtime may lack it */
extern "C" __attribute__((weak)) cudaError_t NVCCFIX_FIND_IN_DRIVER(
    const char*, void**, NVCCFIX_VERSION(unsigned) unsigned long long, cudaDriverEntryPointQueryResult*);
#endif

namespace nvccfix {
NVCCFIX_LOCAL cudaError_t current_limit(int* limit, cudaDeviceAttr attribute) {
    int device = 0;
    cudaError_t error = cudaGetDevice(&device);
    return error ? error : cudaDeviceGetAttribute(limit, attribute, device);
}

NVCCFIX_LOCAL size_t texel_bytes(const cudaChannelFormatDesc& format) { return (format.x + format.y + format.z + format.w) / 8; }

/* A texture starts at an aligned address. The caller learns how far back that is, and must ask if it is not zero. */
NVCCFIX_LOCAL cudaError_t find_offset(size_t& skipped, size_t* offset, const void* memory, const cudaChannelFormatDesc* format) {
    if (!format || !texel_bytes(*format)) return cudaErrorInvalidChannelDescriptor;
    int alignment = 0;
    if (cudaError_t error = current_limit(&alignment, cudaDevAttrTextureAlignment)) return error;
    skipped = (size_t)memory % alignment;
    if (offset) *offset = skipped;
    return skipped && !offset ? cudaErrorInvalidValue : cudaSuccess;
}

/* How many bytes lie from `memory` to the end of its allocation, up to `most`. */
NVCCFIX_LOCAL size_t bytes_left(const void* memory, size_t most) {
    typedef int (CUDARTAPI* Range)(unsigned long long* start, size_t* size, unsigned long long memory);
    auto* volatile find = &NVCCFIX_FIND_IN_DRIVER;
    void* range = NULL;
    unsigned long long start = 0;
    size_t size = 0;
    if (!find || find("cuMemGetAddressRange", &range, NVCCFIX_VERSION(12000) 0, NULL) || !range) return most;
    if (((Range)range)(&start, &size, (size_t)memory)) return most;
    size_t left = start + size - (size_t)memory;
    return left < most ? left : most;
}
}

NVCCFIX_LOCAL cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* memory,
                                          const cudaChannelFormatDesc* format, size_t size = ~0u) {
    size_t skipped = 0;
    if (cudaError_t error = nvccfix::find_offset(skipped, offset, memory, format)) return error;
    if (!memory || !size) return nvccfix::bind_resource(reference, NULL, 0);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = (char*)memory - skipped;
    resource.res.linear.desc = *format;
    resource.res.linear.sizeInBytes = size + skipped;
    if (size == ~0u) { /* no size was given */
        int most_texels = 0;
        if (cudaError_t error = nvccfix::current_limit(&most_texels, cudaDevAttrMaxTexture1DLinearWidth)) return error;
        size_t texel = nvccfix::texel_bytes(*format);
        resource.res.linear.sizeInBytes = (nvccfix::bytes_left(memory, most_texels * texel - skipped) + skipped) / texel * texel;
    }
    return nvccfix::bind_resource(reference, &resource, skipped);
}

NVCCFIX_LOCAL cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* memory,
                                            const cudaChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
    size_t skipped = 0;
    if (cudaError_t error = nvccfix::find_offset(skipped, offset, memory, format)) return error;
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = (char*)memory - skipped;
    resource.res.pitch2D.desc = *format;
    resource.res.pitch2D.width = width + skipped / nvccfix::texel_bytes(*format);
    resource.res.pitch2D.height = height;
    resource.res.pitch2D.pitchInBytes = pitch;
    return nvccfix::bind_resource(reference, &resource, skipped);
}

/* An array knows its own format. */
NVCCFIX_LOCAL cudaError_t cudaBindTextureToArray(const textureReference* reference, cudaArray_const_t array,
                                                 const cudaChannelFormatDesc*) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = (cudaArray_t)array;
    return nvccfix::bind_resource(reference, &resource, 0);
}

NVCCFIX_LOCAL cudaError_t cudaBindTextureToMipmappedArray(const textureReference* reference, cudaMipmappedArray_const_t array,
                                                          const cudaChannelFormatDesc*) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = (cudaMipmappedArray_t)array;
    return nvccfix::bind_resource(reference, &resource, 0);
}

NVCCFIX_LOCAL cudaError_t cudaUnbindTexture(const textureReference* reference) { return nvccfix::bind_resource(reference, NULL, 0); }

NVCCFIX_LOCAL cudaError_t cudaGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
    nvccfix::texture_binding* binding = NULL;
    if (cudaError_t error = nvccfix::find_binding(binding, reference)) return error;
    if (!binding->is_bound) return cudaErrorInvalidTextureBinding;
    if (!offset) return cudaErrorInvalidValue;
    *offset = binding->offset;
    return cudaSuccess;
}

NVCCFIX_LOCAL cudaError_t cudaGetTextureReference(const textureReference** found, const textureReference* reference) {
    if (!reference) return cudaErrorInvalidTexture;
    *found = reference;
    return cudaSuccess;
}
template <class T = void> cudaError_t cudaGetTextureReference(const textureReference**, const void*) {
    NVCCFIX_REFUSE(T, cudaGetTextureReference, "a reference given by its name or a void pointer");
    return cudaErrorInvalidTexture;
}

/* Templates, as they were, so that a project's own overloads rank as they did. */
#define NVCCFIX_FOR_TEXTURE template <class T, int dimensions, cudaTextureReadMode mode> static inline cudaError_t
#define NVCCFIX_TEXTURE const texture<T, dimensions, mode>& reference

NVCCFIX_FOR_TEXTURE cudaBindTexture(size_t* offset, NVCCFIX_TEXTURE, const void* memory, const cudaChannelFormatDesc& format,
                                    size_t size = ~0u) {
    return ::cudaBindTexture(offset, &reference, memory, &format, size);
}
NVCCFIX_FOR_TEXTURE cudaBindTexture(size_t* offset, NVCCFIX_TEXTURE, const void* memory, size_t size = ~0u) {
    return ::cudaBindTexture(offset, &reference, memory, &reference.channelDesc, size);
}
NVCCFIX_FOR_TEXTURE cudaBindTexture2D(size_t* offset, NVCCFIX_TEXTURE, const void* memory, const cudaChannelFormatDesc& format,
                                      size_t width, size_t height, size_t pitch) {
    return ::cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
NVCCFIX_FOR_TEXTURE cudaBindTexture2D(size_t* offset, NVCCFIX_TEXTURE, const void* memory, size_t width, size_t height, size_t pitch) {
    return ::cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}
NVCCFIX_FOR_TEXTURE cudaBindTextureToArray(NVCCFIX_TEXTURE, cudaArray_const_t array,
                                           const cudaChannelFormatDesc& format = cudaChannelFormatDesc()) {
    return ::cudaBindTextureToArray(&reference, array, &format);
}
NVCCFIX_FOR_TEXTURE cudaBindTextureToMipmappedArray(NVCCFIX_TEXTURE, cudaMipmappedArray_const_t array,
                                                    const cudaChannelFormatDesc& format = cudaChannelFormatDesc()) {
    return ::cudaBindTextureToMipmappedArray(&reference, array, &format);
}
NVCCFIX_FOR_TEXTURE cudaUnbindTexture(NVCCFIX_TEXTURE) { return ::cudaUnbindTexture(&reference); }
NVCCFIX_FOR_TEXTURE cudaGetTextureAlignmentOffset(size_t* offset, NVCCFIX_TEXTURE) {
    return ::cudaGetTextureAlignmentOffset(offset, &reference);
}
#endif
