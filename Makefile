# The first Python that is 3.11 or newer, unless you name one.
PYTHON ?= $(shell for p in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
PORT ?= 8000
# Not from the environment, where NAME may mean anything.
NAME = training
BIN = .venv/bin
# With UV=/path/to/uv, that installs the same versions in pip's place, several times as fast.
PIP_INSTALL = $(if $(UV),$(UV) pip install --python $(1)/bin/python,$(1)/bin/python -m pip install) \
	--quiet --disable-pip-version-check --constraint $(PINS)
PINS = constraints.txt
INSTALL = $(call PIP_INSTALL,$(@D)) --editable

# All that the readers and their tests import.
FOR_READERS = bibtexparser chardet dateparser isal msgspec pyarrow pydantic pylatexenc pypdfium2 pysubs2 \
	python-calamine rispy hypothesis openpyxl pytest pytest-timeout

.PHONY: demo install test lint pytest test-readers benchmark

demo: install
	@$(BIN)/contopic demo --port $(PORT)

install: .venv/installed

test: .venv/installed-for-tests
	@$(MAKE) --no-print-directory --jobs=2 lint pytest

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Three processes keep two cores busy, since tests wait for leases and timeouts. BLAS's idle threads would spin.
pytest: .venv/installed-for-tests
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -p tests.harness.groups --numprocesses=3 --dist=loadgroup --no-loadscope-reorder

# The standard library's archives and CSV differ between releases: make test-readers PYTHON=python3.13
test-readers: | build/readers/bin/python
	$(call PIP_INSTALL,build/readers) $(FOR_READERS)
	build/readers/bin/pytest --quiet -p no:cacheprovider --confcutdir tests/readers tests/readers

benchmark: .venv-bench/installed
	.venv-bench/bin/python -m benchmarks.$(NAME) $(CORPORA)

.venv/bin/python .venv-bench/bin/python build/readers/bin/python: %/bin/python:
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

# Turftopic needs an older rich than our pin, so the peers' pins replace that one.
.venv-bench/installed: PINS = .venv-bench/constraints.txt
.venv-bench/installed: pyproject.toml constraints.txt benchmarks/constraints.txt | .venv-bench/bin/python
	@echo "Installing contopic and its peers into .venv-bench..."
	grep -v '^rich==' constraints.txt | cat - benchmarks/constraints.txt > $(PINS)
	$(INSTALL) '.[bench]'
	@touch $@
