"""The matplotlib side of a game: its artist, cell patches, keyboard focus and timer."""
