"""Recipe files: read as a stranger's data, and fitted to this machine."""
