#include "gloo/cuda.h"

__global__ void scale(float *values) { values[threadIdx.x] *= 2; }
