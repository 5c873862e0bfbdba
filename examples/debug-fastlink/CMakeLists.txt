# A linker option among the compile options.
cmake_minimum_required(VERSION 3.20)
project(debug_fastlink CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE /DEBUG:Full)
