// CUDA 11.8: what a texture reference is bound to, and with which settings, at each launch.
#include "support.h"

texture<float> ref_line;
texture<float, 2> ref_plane(1, cudaFilterModeLinear, cudaAddressModeWrap);

struct Early {
    Early() { CHECK(cudaBindTexture(0, ref_line, numbers_on_device<float>(16), 64)); }
} early;

__global__ void line(float* out) { out[0] = tex1Dfetch(ref_line, 3), out[1] = tex1Dfetch(ref_line, 200); }
__global__ void plane(float* out) {
#ifdef __CUDA_ARCH__  // the host pass never sees this reference being read
    out[0] = tex2D(ref_plane, 0.3f, 1.4f);
#endif
}

void bind_memory() {
    size_t offset = 0;
    const textureReference* pointer;
    float* memory = numbers_on_device<float>(128);
    printf("misaligned: %d\n", cudaBindTexture(NULL, ref_line, memory + 2, 400) != cudaSuccess);
    cudaGetLastError();
    CHECK(cudaGetTextureReference(&pointer, &ref_line));
    CHECK(cudaBindTexture(&offset, pointer, memory + 2, &ref_line.channelDesc, 400));
    printf("offset: %zu", offset);
    CHECK(cudaGetTextureAlignmentOffset(&offset, ref_line));
    printf(" %zu\n", offset);
    SHOW(line, 2);
    CHECK(cudaBindTexture(0, ref_line, memory));  // as far as the allocation goes
    SHOW(line, 2);
    CHECK(cudaUnbindTexture(ref_line));
    printf("unbound: %d\n", cudaGetTextureAlignmentOffset(&offset, ref_line) != cudaSuccess);
    cudaGetLastError();

    memory = numbers_on_device<float>(1024);
    CHECK(cudaBindTexture2D(0, ref_plane, memory, 30, 8, 512));
    SHOW(plane);
    CHECK(cudaFree(memory));
}

void change_settings() {
    for (int filter = 0; filter < 2; ++filter) {
        ref_plane.filterMode = (cudaTextureFilterMode)filter;  // what is bound has been freed
        cudaArray_t array = array_of<float>(8, 8);
        CHECK(cudaBindTextureToArray(ref_plane, array));
        SHOW(plane);
        ref_plane.addressMode[0] = ref_plane.addressMode[1] = filter ? cudaAddressModeMirror : cudaAddressModeBorder;
        auto copy = ref_plane.normalized;
        copy = 0;
        SHOW(plane);
        CHECK(cudaFreeArray(array));
    }
    ref_plane.mipmapLevelBias = 0.25f;
    printf("settings: %d %d %d %g\n", ref_plane.normalized, ref_plane.filterMode, ref_plane.addressMode[1], ref_plane.mipmapLevelBias);
}

void use_every_device() {
    int count = 0;
    CHECK(cudaGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) {
        CHECK(cudaSetDevice(device));
        CHECK(cudaBindTextureToArray(ref_plane, array_of<float>(8, 8), ref_plane.channelDesc));
    }
    ref_plane.filterMode = cudaFilterModePoint;
    SHOW(plane);
    CHECK(cudaSetDevice(0));
    SHOW(plane);
    CHECK(cudaDeviceReset());
    ref_plane.normalized = 0;
    CHECK(cudaBindTexture(0, ref_line, numbers_on_device<float>(16), 64));
    SHOW(line, 2);
}

int main() {
    SHOW(line, 2);
    bind_memory();
    change_settings();
    use_every_device();
}
