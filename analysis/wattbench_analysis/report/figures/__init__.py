"""Figures, drawn with seaborn."""
