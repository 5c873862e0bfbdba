# Two options in one quoted word.
cmake_minimum_required(VERSION 3.20)
project(stray_argument CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE "-O3 -lineinfo")
