"""Reads programs, libraries, objects, archives and wheels. It runs none of them, and judges nothing."""
