"""The parts of a game that need no matplotlib: rules, history, clock, saves and records."""
