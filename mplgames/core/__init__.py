"""What every game needs, with no matplotlib: rules, history, clock, saves and records."""
