"""What the loaders of Linux and Windows would do with a file. It states facts, and leaves the verdict to others."""
