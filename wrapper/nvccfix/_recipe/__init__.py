"""What a project needs, free of paths, and how that is stored."""
