"""Decides which trials a request needs, and sets them going stage by stage."""
