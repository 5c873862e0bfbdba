# A define whose value holds commas.
cmake_minimum_required(VERSION 3.20)
project(split_comma CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_definitions(kernel PRIVATE TILE=16,16,1)
