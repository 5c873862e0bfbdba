"""The path that every compile takes. It imports little, since imports are most of its cost."""
