"""The one owner of what is on show: panels, cursor, camera, and who makes the moves."""
