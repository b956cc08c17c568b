"""Shared by the client and the worker. Standard library only, Python 3.8 and later."""
