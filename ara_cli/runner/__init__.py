"""Executes seeds: here, over ssh or through Slurm."""
