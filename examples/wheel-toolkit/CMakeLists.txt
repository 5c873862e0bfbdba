# A healthy project. It fails when CMAKE_CUDA_COMPILER is the nvcc of NVIDIA's wheel.
cmake_minimum_required(VERSION 3.20)
project(wheel_toolkit CUDA)
add_executable(app kernel.cu)
