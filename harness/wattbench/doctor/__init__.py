"""Checks of each host in a lab, with the cure for what they find."""
