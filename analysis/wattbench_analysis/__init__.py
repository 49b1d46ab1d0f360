"""Statistics, energy, tables and figures, as functions of data frames."""
