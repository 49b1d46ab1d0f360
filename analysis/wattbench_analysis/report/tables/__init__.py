"""Tables: laid out once as a grid, then written in each format."""
