"""Shapes, text, themes and scenes, and painting them with any renderer."""
