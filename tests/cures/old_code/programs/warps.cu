// CUDA 11.8: warp calls without a mask, and atomicAdd for doubles.
#include <cuda_fp16.h>

#include "support.h"

struct Pair { int first, second; };

// A project's shuffle of any type, word by word.
template <class T> __device__ T __shfl(T value, int lane, int width = 32) {
    int* words = (int*)&value;
    for (unsigned i = 0; i < sizeof value / 4; ++i) words[i] = __shfl(words[i], lane, width);
    return value;
}

#define MINE out[threadIdx.x]
#define SHUFFLES(name, T) \
    __global__ void name(T* out) { MINE = __shfl_xor(__shfl_down(__shfl_up(__shfl(MINE, 31 - threadIdx.x), 1), 2, 16), 1); }
SHUFFLES(with_int, int)
SHUFFLES(with_unsigned, unsigned)
SHUFFLES(with_float, float)
SHUFFLES(with_double, double)
SHUFFLES(with_long, long long)

__global__ void with_pair(int* out) { ((Pair*)out)[threadIdx.x] = __shfl(((Pair*)out)[threadIdx.x], 7); }
__global__ void with_half(float* out) { MINE = __half2float(__shfl_down(__float2half(MINE), 1)); }
__global__ void votes(int* out) { MINE = __any(MINE == 9) ^ 2 * __all(MINE < 31) ^ __ballot(MINE < 4) << 2; }
__global__ void short_names(int* out) { MINE = any(MINE == 9) ^ 2 * all(MINE < 31) ^ ballot(MINE < 4) << 2; }
__global__ void some_lanes(int* out) {
    if (threadIdx.x < 3) MINE = __ballot(MINE < 40);
}
__global__ void sum(double* out) { atomicAdd(out, threadIdx.x); }

int main() {
    SHOW(with_int, 32, 32), SHOW(with_unsigned, 32, 32), SHOW(with_float, 32, 32), SHOW(with_double, 32, 32);
    SHOW(with_long, 32, 32), SHOW(with_pair, 4, 32), SHOW(with_half, 32, 32);
    SHOW(votes, 1, 32), SHOW(short_names, 1, 32), SHOW(some_lanes, 4, 32), SHOW(sum, 1, 32);
}
