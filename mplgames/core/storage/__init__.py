"""Files: saves, journals of unfinished games, and the records database."""
