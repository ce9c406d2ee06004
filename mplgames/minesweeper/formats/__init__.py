"""Readers and writers of the files and texts that players exchange. They work on plain arrays."""
