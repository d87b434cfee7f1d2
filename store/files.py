"""The names of the files in products' folders."""

# The file of a model's folder that holds its arrays.
ARRAYS = "model"
REPORT = "quality"
RESULTS = "results"
# An evaluation's values for each document lie in numbered files of this many.
DOCUMENTS_A_FILE = 1000


def documents_file(number: int) -> str:
    return f"documents/{number}"


THEMES = "themes"
