"""Sources, and their cached builds on a host."""
