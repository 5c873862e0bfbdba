/* Texture references, device side. A reference is a host variable now, of which a kernel may use only the address, and
   only as a template argument. So the fetches are macros that turn the name into the slot of its texture object. */
#ifndef NVCCFIX_TEXTURE_FETCH_H
#define NVCCFIX_TEXTURE_FETCH_H
#include "arguments.h"
#include "texture_bind.h"

namespace nvccfix {
template <class T, cudaTextureReadMode> struct texel { typedef T texel_type; };
template <class T> struct texel<T, cudaReadModeNormalizedFloat> { typedef float texel_type; };
#define NVCCFIX_NORMALIZED(From, To) template <> struct texel<From, cudaReadModeNormalizedFloat> { typedef To texel_type; };
#define NVCCFIX_NORMALIZED_VECTORS(n) \
    NVCCFIX_NORMALIZED(char##n, float##n) NVCCFIX_NORMALIZED(uchar##n, float##n) \
    NVCCFIX_NORMALIZED(short##n, float##n) NVCCFIX_NORMALIZED(ushort##n, float##n)
NVCCFIX_NORMALIZED_VECTORS(1)
NVCCFIX_NORMALIZED_VECTORS(2)
NVCCFIX_NORMALIZED_VECTORS(4)

template <class Pointer> struct fetched { NVCCFIX_REFUSE(Pointer, texture, "a fetch from what is not a reference"); };
template <class T, int dimensions, cudaTextureReadMode mode>
struct fetched<texture<T, dimensions, mode>*> : texel<T, mode> {
#ifdef NVCCFIX_FETCH_DEPENDS_ON_GPU
    NVCCFIX_REFUSE(T, texture, "a fetch that only some of the architectures compile");
#endif
#ifdef NVCCFIX_USES_TEXTURE_PARAMETER
    NVCCFIX_REFUSE(T, texture, "a reference that is passed to a function");
#endif
};
template <class Texture> struct fetched<const Texture*> : fetched<Texture*> {};

template <class Pointer, Pointer reference> struct listed {
    static texture_entry entry;
    static const bool is_done;
};

/* nvcc names each slot in its host code, and takes its address before any of the program's constructors runs. Should
   it take that in another way, the slot's own constructor has it listed after them. */
template <class Pointer, Pointer reference> struct texture_slot {
    cudaTextureObject_t texture_object;
    constexpr texture_slot() : texture_object(((void)&listed<Pointer, reference>::is_done, 0)) {}
    texture_slot* operator&() { return enlist(listed<Pointer, reference>::entry, reference, this), this; }
};

template <class Pointer, Pointer reference> __constant__ texture_slot<Pointer, reference> slot;

template <class Pointer, Pointer reference> texture_entry listed<Pointer, reference>::entry;
template <class Pointer, Pointer reference>
const bool listed<Pointer, reference>::is_done = &slot<Pointer, reference>;
}

/* nvcc warns of the address even in a template argument. A real use of one is still an error. */
#pragma nv_diag_suppress 20096

#define NVCCFIX_BY_REFERENCE(fetch, reference, ...) \
    fetch<typename ::nvccfix::fetched<decltype(&reference)>::texel_type>( \
        ::nvccfix::slot<decltype(&reference), &reference>.texture_object, __VA_ARGS__)
#define NVCCFIX_BY_OBJECT(fetch, ...) fetch(__VA_ARGS__)

/* A fetch from an object has a template argument, or one more argument for the result, and stays as it is. */
#define NVCCFIX_FETCH(count, fetch, ...) \
    NVCCFIX_CALL(NVCCFIX_IF_##count(NVCCFIX_BY_REFERENCE, NVCCFIX_BY_OBJECT, __VA_ARGS__), fetch, __VA_ARGS__)

/* What a fetch from a reference reaches if it gets past the macro. */
#define NVCCFIX_UNREACHED(fetch, construct) \
    template <class T, int> struct nvccfix_##fetch { \
        NVCCFIX_REFUSE(T, fetch, construct); \
        typedef T type; \
    }; \
    template <class T, int dimensions, cudaTextureReadMode mode, class... Place> \
    __device__ typename nvccfix_##fetch<T, dimensions>::type fetch(const texture<T, dimensions, mode>&, Place...);
#define NVCCFIX_PLAIN_ONLY(fetch) NVCCFIX_UNREACHED(fetch, "a fetch with template arguments, or beside an overload of the project")

NVCCFIX_UNREACHED(tex2Dgather, "a gather from a reference")
NVCCFIX_PLAIN_ONLY(tex1Dfetch)
NVCCFIX_PLAIN_ONLY(tex1D)
NVCCFIX_PLAIN_ONLY(tex2D)
NVCCFIX_PLAIN_ONLY(tex3D)
NVCCFIX_PLAIN_ONLY(tex1DLayered)
NVCCFIX_PLAIN_ONLY(tex2DLayered)
NVCCFIX_PLAIN_ONLY(texCubemap)
NVCCFIX_PLAIN_ONLY(texCubemapLayered)
NVCCFIX_PLAIN_ONLY(tex1DLod)
NVCCFIX_PLAIN_ONLY(tex2DLod)
NVCCFIX_PLAIN_ONLY(tex3DLod)
NVCCFIX_PLAIN_ONLY(tex1DLayeredLod)
NVCCFIX_PLAIN_ONLY(tex2DLayeredLod)
NVCCFIX_PLAIN_ONLY(texCubemapLod)
NVCCFIX_PLAIN_ONLY(texCubemapLayeredLod)
NVCCFIX_PLAIN_ONLY(tex1DGrad)
NVCCFIX_PLAIN_ONLY(tex2DGrad)
NVCCFIX_PLAIN_ONLY(tex3DGrad)
NVCCFIX_PLAIN_ONLY(tex1DLayeredGrad)
NVCCFIX_PLAIN_ONLY(tex2DLayeredGrad)
NVCCFIX_PLAIN_ONLY(texCubemapGrad)
NVCCFIX_PLAIN_ONLY(texCubemapLayeredGrad)

/* A macro would garble a project's own function of its name. */
#ifndef NVCCFIX_OWN_tex1Dfetch
#define tex1Dfetch(...) NVCCFIX_FETCH(2, tex1Dfetch, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1D
#define tex1D(...) NVCCFIX_FETCH(2, tex1D, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2D
#define tex2D(...) NVCCFIX_FETCH(3, tex2D, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex3D
#define tex3D(...) NVCCFIX_FETCH(4, tex3D, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1DLayered
#define tex1DLayered(...) NVCCFIX_FETCH(3, tex1DLayered, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2DLayered
#define tex2DLayered(...) NVCCFIX_FETCH(4, tex2DLayered, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemap
#define texCubemap(...) NVCCFIX_FETCH(4, texCubemap, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemapLayered
#define texCubemapLayered(...) NVCCFIX_FETCH(5, texCubemapLayered, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1DLod
#define tex1DLod(...) NVCCFIX_FETCH(3, tex1DLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2DLod
#define tex2DLod(...) NVCCFIX_FETCH(4, tex2DLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex3DLod
#define tex3DLod(...) NVCCFIX_FETCH(5, tex3DLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1DLayeredLod
#define tex1DLayeredLod(...) NVCCFIX_FETCH(4, tex1DLayeredLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2DLayeredLod
#define tex2DLayeredLod(...) NVCCFIX_FETCH(5, tex2DLayeredLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemapLod
#define texCubemapLod(...) NVCCFIX_FETCH(5, texCubemapLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemapLayeredLod
#define texCubemapLayeredLod(...) NVCCFIX_FETCH(6, texCubemapLayeredLod, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1DGrad
#define tex1DGrad(...) NVCCFIX_FETCH(4, tex1DGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2DGrad
#define tex2DGrad(...) NVCCFIX_FETCH(5, tex2DGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex3DGrad
#define tex3DGrad(...) NVCCFIX_FETCH(6, tex3DGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex1DLayeredGrad
#define tex1DLayeredGrad(...) NVCCFIX_FETCH(5, tex1DLayeredGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_tex2DLayeredGrad
#define tex2DLayeredGrad(...) NVCCFIX_FETCH(6, tex2DLayeredGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemapGrad
#define texCubemapGrad(...) NVCCFIX_FETCH(6, texCubemapGrad, __VA_ARGS__)
#endif
#ifndef NVCCFIX_OWN_texCubemapLayeredGrad
#define texCubemapLayeredGrad(...) NVCCFIX_FETCH(7, texCubemapLayeredGrad, __VA_ARGS__)
#endif
#endif
