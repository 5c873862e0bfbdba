__global__ void scale(float *values) { values[threadIdx.x] *= 2; }

void launch(float *values) { scale<<<1, dim3(TILE)>>>(values); }
