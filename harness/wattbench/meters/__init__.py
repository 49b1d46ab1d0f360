"""Power meters: their settings, drivers and emulators."""
