# A healthy project. It fails on Windows with CUDA 13.2 or later.
cmake_minimum_required(VERSION 3.20)
project(msvc_preprocessor CUDA)
add_library(kernel STATIC kernel.cu)
