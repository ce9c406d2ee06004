"""The state of a game's interface: panels, cursor, camera, and who makes the next move."""
