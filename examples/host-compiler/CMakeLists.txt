# The host compiler that the author had.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_HOST_COMPILER /usr/bin/g++-4.9)
project(host_compiler CUDA)
add_library(kernel STATIC kernel.cu)
