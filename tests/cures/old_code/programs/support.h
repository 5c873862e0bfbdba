// What the programs share. Each prints values that must not depend on which CUDA built it.
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) \
    do { if (int error = (call)) printf("line %d: error %d\n", __LINE__, error), exit(1); } while (0)

enum { most_values = 4096 };

template <class T> T* numbers_on_device(int count) {
    static T values[most_values];
    for (int i = 0; i < count; ++i) values[i] = (T)(i % 101);
    T* memory;
    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    CHECK(cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

// Has a kernel change `count` numbers in place, and prints them.
template <class T> void show(const char* name, void (*kernel)(T*), int count = 1, int threads = 1) {
    T values[64], *memory = numbers_on_device<T>(64);
    kernel<<<1, threads>>>(memory);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(values, memory, sizeof values, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(memory));
    printf("%s:", name);
    for (int i = 0; i < count; ++i) printf(" %.9g", (double)values[i]);
    puts("");
}
#define SHOW(kernel, ...) show(#kernel, kernel, ##__VA_ARGS__)

template <class T> void fill(cudaArray_t array, cudaExtent size) {
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(size.width, size.height ? size.height : 1, size.depth ? size.depth : 1);
    copy.srcPtr = make_cudaPitchedPtr(numbers_on_device<T>(most_values), size.width * sizeof(T), size.width, copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyDeviceToDevice;
    CHECK(cudaMemcpy3D(&copy));
}

template <class T> cudaArray_t array_of(int width, int height, int depth = 0, unsigned flags = 0) {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    CHECK(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags));
    fill<T>(array, make_cudaExtent(width, height, depth));
    return array;
}
