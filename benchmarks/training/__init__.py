"""Training beside BigARTM, tomotopy and scikit-learn NMF: quality and speed."""
