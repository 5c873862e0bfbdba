"""Repairs nvcc command lines. The interface is the command line and the CMake module; the modules here are private."""

__version__ = "0.1.0"
