"""Which risk to take when no cell is safe."""
