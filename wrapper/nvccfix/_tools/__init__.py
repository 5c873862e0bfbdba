"""One file for each build tool."""
