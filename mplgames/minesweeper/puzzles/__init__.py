"""Small positions to practise on: making them, answering them, and their figures."""
