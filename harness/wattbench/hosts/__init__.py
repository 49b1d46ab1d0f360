"""Machines that run shell scripts: this one, and those reached over SSH."""
