"""A Windows machine under Wine, with the real nvcc.exe, CMake, Ninja and CPython.

cl.exe, link.exe, vcvars and vswhere are stand-ins. docs/windows.md says what that does and does not show.
"""
