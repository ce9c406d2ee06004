"""The building blocks of the 2048 agents: searches, n-tuple networks and their training."""
