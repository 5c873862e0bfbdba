"""Names the cause of each thing that goes wrong in a load, and tells a fault from a note."""
