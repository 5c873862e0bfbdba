# A standard in gcc's spelling.
cmake_minimum_required(VERSION 3.20)
project(cxx_standard CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE -std=gnu++17)
