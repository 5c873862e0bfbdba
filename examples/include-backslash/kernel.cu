#include "factor.h"

__global__ void scale(float *values) { values[threadIdx.x] *= FACTOR; }
