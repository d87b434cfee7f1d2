"""The names of the files in products' folders."""

# The file of a model's folder that holds its arrays.
ARRAYS = "model"
REPORT = "quality"
# What a model's folder holds besides the tags of its corpus.
MODEL_FILES = ARRAYS, REPORT
RESULTS = "results"
# An evaluation's values for each document lie in numbered files of this many.
DOCUMENTS_A_FILE = 1000


def documents_file(number: int) -> str:
    return f"documents/{number}"


THEMES = "themes"
