"""What runs beside the probe. Standard library only, Python 3.8 and later: hosts need no ara."""
