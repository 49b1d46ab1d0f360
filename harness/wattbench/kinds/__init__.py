"""The kinds of benchmark: how each is started, and how its results are read."""
