# The first Python that is 3.11 or newer, unless you name one.
PYTHON ?= $(shell for p in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
PORT ?= 8000
# Not from the environment, where NAME may mean anything.
NAME = training
BIN = .venv/bin
INSTALL = $(@D)/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo install test benchmark

demo: install
	@$(BIN)/contopic demo --port $(PORT)

install: .venv/installed

test: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

benchmark: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks.$(NAME) $(CORPORA)

.venv/bin/python .venv-bench/bin/python: %/bin/python:
	$(if $(PYTHON),,$(error contopic needs Python 3.11 or newer. Install it, or run make PYTHON=/path/to/python))
	$(PYTHON) -m venv $* || { rm -rf $*; exit 1; }

.venv/installed: pyproject.toml constraints.txt | .venv/bin/python
	@echo "Installing contopic into .venv..."
	$(INSTALL) .
	@touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | .venv/bin/python
	@echo "Installing contopic and its test tools into .venv..."
	$(INSTALL) '.[test]'
	@touch $@ .venv/installed

.venv-bench/installed: pyproject.toml constraints.txt | .venv-bench/bin/python
	@echo "Installing contopic and its peers into .venv-bench..."
	$(INSTALL) '.[bench]'
	@touch $@
