"""A corpus as arrays: in memory, in parts, on disk, and shared among the workers of a job."""
