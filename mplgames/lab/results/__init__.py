"""The results of games: statistics, tables, plots and CSV files."""
