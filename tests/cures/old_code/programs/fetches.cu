// CUDA 11.8: every fetch from a texture reference.
#include "support.h"

texture<float> ref_memory, ref_line;
texture<float, 2> ref_plane;
texture<float, 3> ref_volume;
texture<float, cudaTextureType1DLayered> ref_lines;
texture<float, cudaTextureType2DLayered> ref_planes;
texture<float, cudaTextureTypeCubemap> ref_cube;
texture<float, cudaTextureTypeCubemapLayered> ref_cubes;
texture<int2> ref_pairs;
texture<char> ref_signed;
texture<unsigned short> ref_unsigned;
namespace image {
static texture<uchar4, 1, cudaReadModeNormalizedFloat> ref_pixels;
}
struct texture<short, 1, cudaReadModeNormalizedFloat> ref_levels;

#define X 0.3f
#define SLOPE2 make_float2(0.1f, 0.f), make_float2(0.f, 0.1f)
#define SLOPE4 make_float4(0.1f, 0.f, 0.f, 0.f), make_float4(0.f, 0.1f, 0.f, 0.f)
#define FETCHES(each) \
    each(memory, tex1Dfetch(ref_memory, 5)) \
    each(nested, tex1Dfetch((ref_memory), (int)tex1Dfetch(::ref_memory, 7))) \
    each(pairs, tex1Dfetch(ref_pairs, 3).y) \
    each(small_signed, tex1Dfetch(ref_signed, 6)) \
    each(small_unsigned, tex1Dfetch(ref_unsigned, 7)) \
    each(pixels, tex1Dfetch(image::ref_pixels, 3).w) \
    each(levels, tex1Dfetch(ref_levels, 7)) \
    each(line, tex1D(ref_line, X)) \
    each(plane, tex2D(ref_plane, X, 1)) \
    each(volume, tex3D(ref_volume, X, X, 0.7)) \
    each(lines, tex1DLayered(ref_lines, X, 1)) \
    each(planes, tex2DLayered(ref_planes, X, X, 1)) \
    each(cube, texCubemap(ref_cube, X, 1, X)) \
    each(cubes, texCubemapLayered(ref_cubes, X, 1, X, 1)) \
    each(line_level, tex1DLod(ref_line, X, 0)) \
    each(plane_level, tex2DLod(ref_plane, X, X, 0)) \
    each(volume_level, tex3DLod(ref_volume, X, X, X, 0)) \
    each(lines_level, tex1DLayeredLod(ref_lines, X, 1, 0)) \
    each(planes_level, tex2DLayeredLod(ref_planes, X, X, 1, 0)) \
    each(cube_level, texCubemapLod(ref_cube, X, 1, X, 0)) \
    each(cubes_level, texCubemapLayeredLod(ref_cubes, X, 1, X, 1, 0)) \
    each(line_slope, tex1DGrad(ref_line, X, 0.1f, 0.1f)) \
    each(plane_slope, tex2DGrad(ref_plane, X, X, SLOPE2)) \
    each(volume_slope, tex3DGrad(ref_volume, X, X, X, SLOPE4)) \
    each(lines_slope, tex1DLayeredGrad(ref_lines, X, 1, 0.1f, 0.1f)) \
    each(planes_slope, tex2DLayeredGrad(ref_planes, X, X, 1, SLOPE2)) \
    each(cube_slope, texCubemapGrad(ref_cube, X, 1, X, SLOPE4)) \
    each(cubes_slope, texCubemapLayeredGrad(ref_cubes, X, 1, X, 1, SLOPE4))

#define KERNEL(name, fetch) __global__ void name(float* out) { out[0] = fetch, out[1] = sizeof(fetch); }
FETCHES(KERNEL)

template <int dimensions> void bind(struct texture<float, dimensions>& reference, int height, int depth, unsigned flags) {
    cudaMipmappedArray_t levels;
    cudaArray_t first;
    cudaExtent size = make_cudaExtent(8, height, depth);
    CHECK(cudaMallocMipmappedArray(&levels, &reference.channelDesc, size, 1, flags));
    CHECK(cudaGetMipmappedArrayLevel(&first, levels, 0));
    fill<float>(first, size);
    CHECK(cudaBindTextureToMipmappedArray(reference, levels));
    reference.normalized = true;
    reference.filterMode = cudaFilterModeLinear;
}

int main() {
    CHECK(cudaBindTexture(0, ref_memory, numbers_on_device<float>(64), 256));
    CHECK(cudaBindTexture(0, ref_pairs, numbers_on_device<int>(64), 256));
    CHECK(cudaBindTexture(0, ref_signed, numbers_on_device<char>(64), 64));
    CHECK(cudaBindTexture(0, ref_unsigned, numbers_on_device<short>(64), 128));
    CHECK(cudaBindTexture(0, image::ref_pixels, numbers_on_device<char>(64), 64));
    CHECK(cudaBindTexture(0, ref_levels, numbers_on_device<short>(64), 128));
    bind(ref_line, 0, 0, 0);
    bind(ref_plane, 8, 0, 0);
    bind(ref_volume, 8, 8, 0);
    bind(ref_lines, 0, 2, cudaArrayLayered);
    bind(ref_planes, 8, 2, cudaArrayLayered);
    bind(ref_cube, 8, 6, cudaArrayCubemap);
    bind(ref_cubes, 8, 12, cudaArrayCubemap | cudaArrayLayered);
#define RUN(name, fetch) SHOW(name, 2);
    FETCHES(RUN)
}
