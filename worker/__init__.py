"""Background jobs: claim, run, report, publish."""
