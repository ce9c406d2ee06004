"""What the 2048 agents are built from: searches, n-tuple networks and their training."""
