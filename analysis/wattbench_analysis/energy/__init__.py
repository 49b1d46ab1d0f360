"""From a meter's readings to the energy of one operation."""
