"""Meets needs on this machine: finds, assembles or fetches."""
