# gcc flags that nvcc misreads even when it forwards unknown ones.
cmake_minimum_required(VERSION 3.20)
project(gnu_flag CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE -Os -Werror=return-type)
