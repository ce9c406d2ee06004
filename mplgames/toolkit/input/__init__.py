"""Events in, intents out. Nothing here changes a game or needs a figure."""
