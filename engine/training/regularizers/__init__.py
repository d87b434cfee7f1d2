"""Regularizers: their options, their functions, and the topics that each acts on."""
