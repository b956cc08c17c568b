"""Every output format, each from the one view in judge/view.py."""
