"""Finds problems in what a build did and in what it made."""
