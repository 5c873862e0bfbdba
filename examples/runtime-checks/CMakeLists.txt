# Run-time checks together with optimisation. Windows only.
cmake_minimum_required(VERSION 3.20)
project(runtime_checks CUDA)
add_library(kernel STATIC kernel.cu)
target_compile_options(kernel PRIVATE -Xcompiler=/RTC1 -O2)
