# A model of Gloo with an empty config.h.
cmake_minimum_required(VERSION 3.20)
project(missing_define CUDA)
add_library(kernel STATIC kernel.cu)
target_include_directories(kernel PRIVATE include)
