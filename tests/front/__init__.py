"""A package, so that its fixtures' servers stop when its tests have ended."""
