"""nvcc's grammar: its options, its quoting and its options files."""
