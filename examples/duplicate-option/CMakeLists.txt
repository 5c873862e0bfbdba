# The standard, set twice. It fails with CUDA 10.2 or earlier.
cmake_minimum_required(VERSION 3.20)
project(duplicate_option CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_features(kernel PRIVATE cuda_std_14)
target_compile_options(kernel PRIVATE -std=c++14 -O2 -O3)
