"""A campaign from its plan to its report."""
