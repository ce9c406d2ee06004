"""The files and texts that players exchange. Plain arrays go in and come out."""
