/* A reference that a kernel reads has a slot in constant memory, and binding puts a texture object there. */
#ifndef NVCCFIX_TEXTURE_SLOTS_H
#define NVCCFIX_TEXTURE_SLOTS_H
#include "texture_reference.h"

#ifdef _MSC_VER
extern "C" long _InterlockedExchange(long volatile*, long);
#endif

namespace nvccfix {
struct texture_entry {
    const textureReference* reference;
    const void* slot;
    texture_entry* next;
};

/* Programs bind one reference from a thread for each device. <mutex> would bring names that they use themselves. */
struct texture_lock {
    static NVCCFIX_LOCAL long exchange(long value) {
        static volatile long is_held;
#ifdef _MSC_VER
        return _InterlockedExchange(&is_held, value);
#else
        return __atomic_exchange_n(&is_held, value, 5 /* in sequence */);
#endif
    }
    NVCCFIX_LOCAL texture_lock() { while (exchange(1)) {} }
    NVCCFIX_LOCAL ~texture_lock() { exchange(0); }
};

NVCCFIX_LOCAL void forget_array(const void* array) {
    texture_lock lock;
    for (texture_entry* entry = first_entry(); entry; entry = entry->next) {
        for (texture_binding& binding : entry->reference->nvccfix_bindings) {
            const cudaResourceDesc& of = binding.resource;
            if ((of.resType == cudaResourceTypeArray && of.res.array.array == array)
                || (of.resType == cudaResourceTypeMipmappedArray && of.res.mipmap.mipmap == array)) binding.object = 0;
        }
    }
}

NVCCFIX_LOCAL bool enlist(texture_entry& entry, const textureReference* reference, const void* slot) {
    if (!entry.slot) {
        entry = texture_entry{reference, slot, first_entry()};
        first_entry() = &entry;
        nvccfix_forget_array = forget_array;
    }
    return true;
}

NVCCFIX_LOCAL cudaTextureDesc settings_of(const textureReference& reference, const cudaResourceDesc& resource) {
    cudaTextureDesc settings = {};
    for (int i = 0; i < 3; ++i) settings.addressMode[i] = reference.addressMode[i];
    settings.filterMode = reference.filterMode;
    settings.readMode = reference.nvccfix_read_mode;
    settings.sRGB = reference.sRGB;
    /* An object refuses a mipmap without it, and a program may set it only after the binding. */
    settings.normalizedCoords = reference.normalized || resource.resType == cudaResourceTypeMipmappedArray;
    settings.maxAnisotropy = reference.maxAnisotropy;
    settings.mipmapFilterMode = reference.mipmapFilterMode;
    settings.mipmapLevelBias = reference.mipmapLevelBias;
    settings.minMipmapLevelClamp = reference.minMipmapLevelClamp;
    settings.maxMipmapLevelClamp = reference.maxMipmapLevelClamp;
    settings.disableTrilinearOptimization = reference.disableTrilinearOptimization;
    return settings;
}

/* The slot tells which object to destroy, since a reset of the device forgets them all. No resource empties it. */
NVCCFIX_LOCAL cudaError_t fill_slot(const texture_entry& entry, texture_binding& binding, const cudaResourceDesc* resource) {
    cudaTextureObject_t before = 0, after = 0;
    cudaError_t error = cudaDeviceSynchronize(); /* kernels that are under way keep the binding they started with */
    if (!error) error = cudaMemcpyFromSymbol(&before, entry.slot, sizeof before, 0, cudaMemcpyDeviceToHost);
    if (!error && resource) {
        cudaTextureDesc settings = settings_of(*entry.reference, *resource);
        error = cudaCreateTextureObject(&after, resource, &settings, NULL);
    }
    if (!error) error = cudaMemcpyToSymbol(entry.slot, (const void*)&after, sizeof after, 0, cudaMemcpyHostToDevice);
    if (error) return error;
    binding.object = after;
    if (resource) binding.resource = *resource;
    error = cudaDeviceSynchronize(); /* a non-blocking stream would not wait for the copy */
    return !error && before ? cudaDestroyTextureObject(before) : error;
}

NVCCFIX_LOCAL cudaError_t find_binding(texture_binding*& binding, const textureReference* reference) {
    if (!reference || reference->nvccfix_home != &first_entry()) return cudaErrorInvalidTexture;
    int device = 0;
    if (cudaError_t error = cudaGetDevice(&device)) return error;
    if (device >= most_devices) return cudaErrorInvalidDevice;
    binding = &reference->nvccfix_bindings[device];
    return cudaSuccess;
}

/* No resource unbinds. */
NVCCFIX_LOCAL cudaError_t bind_resource(const textureReference* reference, const cudaResourceDesc* resource, size_t offset) {
    texture_binding* binding = NULL;
    cudaError_t error = find_binding(binding, reference);
    if (error) return error;
    texture_entry* entry = first_entry();
    while (entry && entry->reference != reference) entry = entry->next;
    /* nvcc tells only of the slots that its last architecture reads. */
    if (!entry && resource && reference->nvccfix_may_have_unseen_slot) return cudaErrorInvalidTexture;
    if (entry) error = cudaDeviceSynchronize(); /* the long wait keeps no other device's thread waiting */
    texture_lock lock;
    if (entry && !error) error = fill_slot(*entry, *binding, resource);
    if (!error) binding->is_bound = resource != NULL, binding->offset = offset;
    return error;
}

NVCCFIX_LOCAL void renew_object(const texture_entry& entry, texture_binding& binding) {
    cudaTextureObject_t object = 0;
    if (cudaMemcpyFromSymbol(&object, entry.slot, sizeof object, 0, cudaMemcpyDeviceToHost)) return;
    if (object != binding.object) return; /* the device was reset */
    /* An assignment returns no error, so the runtime keeps it for the check after the next launch. But memory that
       was freed while it was bound is no error. */
    bool is_memory = binding.resource.resType == cudaResourceTypeLinear || binding.resource.resType == cudaResourceTypePitch2D;
    if (fill_slot(entry, binding, &binding.resource) == cudaErrorInvalidValue && is_memory) cudaGetLastError();
}

template <class T> NVCCFIX_LOCAL void change_setting(T& setting, T value) {
    texture_lock lock;
    if (setting == value) return;
    setting = value;
    texture_entry* entry = first_entry();
    while (entry && (size_t)&setting - (size_t)entry->reference >= sizeof(textureReference)) entry = entry->next;
    for (int device = 0, current = 0; entry && device < most_devices; ++device) {
        texture_binding& binding = entry->reference->nvccfix_bindings[device];
        if (!binding.object || cudaGetDevice(&current) || (device != current && cudaSetDevice(device))) continue;
        renew_object(*entry, binding);
        if (device != current) cudaSetDevice(current);
    }
}
}
#endif
