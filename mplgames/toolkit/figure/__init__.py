"""The artist, its patches, and its connection to a figure."""
