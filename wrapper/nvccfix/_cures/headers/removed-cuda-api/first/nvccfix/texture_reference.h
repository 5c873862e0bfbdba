/* The types of texture references. */
#ifndef NVCCFIX_TEXTURE_REFERENCE_H
#define NVCCFIX_TEXTURE_REFERENCE_H
#include "refusal.h"

/* Each program or library may have a runtime of its own, which knows only that one's slots. */
#ifdef _WIN32
#define NVCCFIX_LOCAL inline
#else
#define NVCCFIX_LOCAL inline __attribute__((visibility("hidden")))
#endif

struct textureReference;

namespace nvccfix {
struct texture_entry;
NVCCFIX_LOCAL texture_entry*& first_entry() {
    static texture_entry* entry;
    return entry;
}

template <class T> NVCCFIX_LOCAL void change_setting(T& setting, T value);

/* The runtime read a reference's settings at each launch, so a change counts even after the binding.
   With one member and a plain copy, a setting is passed to printf as its value would be. */
template <class T, class Passed = T> struct texture_setting {
    Passed value;
    explicit texture_setting(T first = T()) : value(first) {}
    texture_setting(const texture_setting&) = default;
    operator T() const { return (T)value; }
    NVCCFIX_LOCAL texture_setting& operator=(const texture_setting& other) { return *this = (T)other.value; }
    NVCCFIX_LOCAL texture_setting& operator=(T changed) {
        change_setting<Passed>(value, changed);
        return *this;
    }
    T* operator&() const {
        NVCCFIX_REFUSE(T, texture, "the address of a setting");
        return 0;
    }
};

struct texture_binding {
    bool is_bound;
    size_t offset;
    cudaTextureObject_t object; /* zero once its resource is gone */
    cudaResourceDesc resource;
};
enum { most_devices = 64 };
}

struct textureReference {
    mutable nvccfix::texture_setting<int> normalized, sRGB, disableTrilinearOptimization;
    mutable nvccfix::texture_setting<cudaTextureFilterMode> filterMode, mipmapFilterMode;
    mutable nvccfix::texture_setting<cudaTextureAddressMode> addressMode[3];
    mutable nvccfix::texture_setting<unsigned> maxAnisotropy;
    mutable nvccfix::texture_setting<float, double> mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    mutable cudaChannelFormatDesc channelDesc;

    cudaTextureReadMode nvccfix_read_mode;
    const void* nvccfix_home; /* tells the program or library that it belongs to */
    bool nvccfix_may_have_unseen_slot;
    mutable nvccfix::texture_binding nvccfix_bindings[nvccfix::most_devices];

    textureReference(const textureReference&) = delete;

protected:
    textureReference() : nvccfix_bindings() {}
};

namespace nvccfix {
/* nvcc gives an unnamed namespace a name, so only the static function makes this type private for gcc and clang.
   MSVC needs the name: it is part of a variable's symbol. */
namespace { template <void (*)()> struct file_of; }
static inline void only_here() {}
typedef file_of<only_here> this_file;
}

/* References were private to their file, and so is a variable of a type that no other file has. */
template <class T, int dimensions = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType,
          class File = nvccfix::this_file>
struct texture : textureReference {
#ifdef NVCCFIX_USES_EXTERN_TEXTURE
    NVCCFIX_REFUSE(T, texture, "a reference that files share");
#endif
    texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
            cudaTextureAddressMode address = cudaAddressModeClamp, cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
        normalized.value = is_normalized;
        filterMode.value = filter;
        addressMode[0].value = addressMode[1].value = addressMode[2].value = address;
        channelDesc = format;
        nvccfix_read_mode = mode;
        nvccfix_home = &nvccfix::first_entry();
#ifdef NVCCFIX_CODE_DEPENDS_ON_GPU
        nvccfix_may_have_unseen_slot = true;
#else
        nvccfix_may_have_unseen_slot = false;
#endif
    }
    texture(const texture&) { NVCCFIX_REFUSE(T, texture, "a reference that is passed to a function"); }
};
#endif
