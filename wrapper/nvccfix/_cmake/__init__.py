"""Holds a copy of `cmake/` in the wheel, where the `cmake.module` and `cmake.prefix` entry points find it."""
