"""What a probe uses, and the version that this makes."""
