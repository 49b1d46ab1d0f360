"""Meters made of software, which speak the real ones' bytes."""
