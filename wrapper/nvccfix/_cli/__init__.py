"""The commands that a person types. Nothing here is loaded during a compile."""
