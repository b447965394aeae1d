# Every target makes its own virtual environment. Only Python 3.11+ is needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint single-file benchmark

# The folder travels in the environment, so that spaces and quotes in its name do no harm.
run: export CBIR_PHOTOS = $(value PHOTOS)
run: $(VENV)/.run
	@$(BIN)/cbir serve $${CBIR_PHOTOS:+"$$CBIR_PHOTOS"} $(ARGS)

test: lint
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

single-file: $(VENV)/.test
	mkdir -p dist
	$(BIN)/shiv . --console-script cbir --python "/usr/bin/env python3" \
		--output-file dist/cbir.pyz --quiet

benchmark: export CBIR_PHOTOS = $(value PHOTOS)
benchmark: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks.speed "$$CBIR_PHOTOS" $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else sys.argv[1])' \
		'cbir needs Python 3.11 or newer. Name one: make PYTHON=python3.12 ...'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	@echo "Installing cbir into $(VENV); this takes a minute, once."
	$(PIP) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.benchmark: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(PIP) --editable ".[$*]"
	@touch $@
