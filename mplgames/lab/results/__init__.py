"""What came of the games: figures, tables, plots and CSV files."""
