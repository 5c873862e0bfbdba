# A response file, passed as gcc and cl take it.
cmake_minimum_required(VERSION 3.20)
project(options_file CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE "@${CMAKE_CURRENT_SOURCE_DIR}/flags.rsp")
