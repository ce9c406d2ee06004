"""Translating input events into intents. Nothing here changes a game or needs a figure."""
