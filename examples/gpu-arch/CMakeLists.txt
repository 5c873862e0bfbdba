# A GPU architecture that no current toolkit has, in the compile and in the device link.
cmake_minimum_required(VERSION 3.20)
project(gpu_arch CUDA)
add_executable(app kernel.cu)
set_target_properties(app PROPERTIES CUDA_ARCHITECTURES 30 CUDA_SEPARABLE_COMPILATION ON)
