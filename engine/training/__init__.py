"""From a request to a trained model: options, regularizers and the run."""
