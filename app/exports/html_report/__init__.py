"""The report: one HTML file that tells a reader what the documents are about."""
