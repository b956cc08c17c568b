"""`make bench` and `make bench-scale`: whole processes, timed side by side."""
