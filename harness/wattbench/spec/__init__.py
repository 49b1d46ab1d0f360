"""Experiment and lab files: their models, and how they are read."""
