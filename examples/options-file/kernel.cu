__global__ void scale(float *values) { values[threadIdx.x] *= FACTOR; }
