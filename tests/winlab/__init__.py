"""A Windows machine under Wine, with the real nvcc.exe, CMake, Ninja, MSBuild and CPython.

cl.exe, link.exe, vcvars, vswhere and the C++ and CUDA targets of MSBuild are stand-ins.
docs/testing.md says what that does and does not show.
"""
