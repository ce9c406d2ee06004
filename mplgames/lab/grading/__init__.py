"""Marks for a whole class: finding the submissions, playing them, and reporting on them."""
