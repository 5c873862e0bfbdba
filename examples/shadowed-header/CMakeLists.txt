# A model of Gloo, with an earlier CPU-only install first on the include path.
cmake_minimum_required(VERSION 3.20)
project(shadowed_header CUDA)
add_library(kernel STATIC kernel.cu)
target_include_directories(kernel PRIVATE old-install include)
