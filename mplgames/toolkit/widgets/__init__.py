"""What surrounds the cells: buttons, bars, panels and margins."""
