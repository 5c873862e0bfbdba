// CUDA 11.8: the intrinsics without underscores, each beside overloads of the project's own.
#include "support.h"

#define OWN(name) \
    __device__ float name(long long) { return -1; } \
    __device__ float name(double) { return -2; } \
    template <class T> __device__ float name(T) { return -3; }
OWN(saturate) OWN(float_as_int) OWN(float_as_uint) OWN(int_as_float) OWN(uint_as_float)
OWN(float2int) OWN(float2uint) OWN(int2float) OWN(uint2float)
__device__ float mul24(float, float) { return -4; }
template <class T> __device__ float umul24(T, T) { return -5; }

#define REAL (out[3] * 0.9f)
#define WHOLE ((int)out[5] + 0x1000000)
#define ROUNDED(name, x) \
    __global__ void with_##name(float* out) { \
        float all[] = {(float)name(x), (float)name(x, cudaRoundNearest), (float)name(x, cudaRoundZero), \
                       (float)name(x, cudaRoundPosInf), (float)name(x, cudaRoundMinInf)}; \
        for (int i = 0; i < 5; ++i) out[i] = all[i]; \
    }
ROUNDED(float2int, -REAL)
ROUNDED(float2uint, REAL)
ROUNDED(int2float, WHOLE)
ROUNDED(uint2float, (unsigned)WHOLE)

__global__ void clamped(float* out) { out[0] = saturate(REAL), out[1] = saturate(out[1] * 0.75f); }
__global__ void bits(float* out) {
    out[0] = float_as_int(REAL), out[1] = float_as_uint(-REAL), out[2] = int_as_float(WHOLE), out[3] = uint_as_float((unsigned)WHOLE);
}
__global__ void products(float* out) { out[0] = mul24(WHOLE, -WHOLE), out[1] = umul24((unsigned)WHOLE, (unsigned)out[3]); }
__global__ void own(float* out) {
    out[0] = saturate(0.5), out[1] = saturate(1), out[2] = int_as_float(1ll), out[3] = mul24(1.f, 2.f), out[4] = umul24(1, 2);
}

int main() {
    SHOW(with_float2int, 5), SHOW(with_float2uint, 5), SHOW(with_int2float, 5), SHOW(with_uint2float, 5);
    SHOW(clamped, 2), SHOW(bits, 4), SHOW(products, 2), SHOW(own, 5);
}
