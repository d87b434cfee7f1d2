"""The commands that use a service through the Python client: a module for each panel of `--help`."""
