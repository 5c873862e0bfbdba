#include <cuda/std/version>

__global__ void scale(float *values) { values[threadIdx.x] *= 2; }
