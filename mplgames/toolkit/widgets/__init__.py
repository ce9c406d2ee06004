"""The widgets around a board's cells: buttons, bars, panels and margins."""
