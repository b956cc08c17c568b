"""One look at a project: the index of its claims, how each stands, and the cache."""
