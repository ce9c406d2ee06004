"""The analysis board, on which a position is set up and examined."""
