"""The artist, its patches, and a figure's keys and timers."""
