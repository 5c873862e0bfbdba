# cl options that reach every language. Windows only.
cmake_minimum_required(VERSION 3.20)
project(msvc_flag CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE /bigobj /utf-8)
