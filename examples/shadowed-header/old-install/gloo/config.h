#define GLOO_USE_CUDA 0
