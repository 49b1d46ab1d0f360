"""Judges claims on the means of runs."""
