# An include path written on Windows.
cmake_minimum_required(VERSION 3.20)
project(include_backslash CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE "-I${CMAKE_CURRENT_SOURCE_DIR}/sdk\\include")
