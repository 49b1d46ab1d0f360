"""The HTML page and the README."""
