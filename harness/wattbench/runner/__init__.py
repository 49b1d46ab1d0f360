"""The controller's side of the runner: job lists, spools and the link."""
