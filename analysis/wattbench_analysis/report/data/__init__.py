"""The rows that a report draws on: measured, derived, published and literal."""
