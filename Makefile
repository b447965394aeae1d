# Every target makes its own virtual environment. Only Python 3.11+ is needed.
PYTHON ?= python3
VENV ?= .venv
PINS ?= constraints.txt
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
RESOLVE := $(BIN)/uv pip compile --quiet --no-header --no-annotate
# The docs promise that these need no compiler.
PYTHONS := 3.11 3.12 3.13 3.14
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 windows x86_64-apple-darwin aarch64-apple-darwin
WINDOWS := $(CURDIR)/build/windows

.PHONY: run test lint single-file benchmark pins test-wheels test-versions
.PHONY: test-install test-browsers test-windows

# The folder travels in the environment, so that spaces and quotes in its name do no harm.
run: export CBIR_PHOTOS = $(value PHOTOS)
run: $(VENV)/.run
	@$(BIN)/cbir serve $${CBIR_PHOTOS:+"$$CBIR_PHOTOS"} $(ARGS)

# The tests start hundreds of processes, which would each compile the package without its bytecode.
test: export PYTHONDONTWRITEBYTECODE =
test: lint
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

single-file: $(VENV)/.shiv
	mkdir -p dist
	$(BIN)/shiv . --constraint $(PINS) --console-script cbir \
		--python "/usr/bin/env python3" --output-file dist/cbir.pyz --quiet

benchmark: export CBIR_PHOTOS = $(value PHOTOS)
benchmark: $(VENV)/.benchmark
	$(BIN)/python -m benchmarks.speed "$$CBIR_PHOTOS" $(ARGS)

# Pins what pyproject.toml has gained; ARGS=--upgrade renews all. PyTorch is left out, since the
# right build depends on the machine.
pins: $(VENV)/.pins
	echo torch | $(RESOLVE) pyproject.toml --all-extras --excludes - --universal \
		--python-version 3.11 --output-file $(PINS) $(ARGS) >/dev/null

test-wheels: export MACOSX_DEPLOYMENT_TARGET = 14.0
test-wheels: $(VENV)/.pins
	@for python in $(PYTHONS); do for platform in $(PLATFORMS); do \
		$(RESOLVE) pyproject.toml --constraints $(PINS) --only-binary :all: \
			--python-version $$python --python-platform $$platform >/dev/null \
			|| { echo "A wheel is missing for Python $$python on $$platform."; exit 1; }; \
	done; done

# Runs the tests twice, with the oldest and the newest dependencies that pyproject.toml allows.
test-versions: $(VENV)/.pins
	rm -rf build/versions && mkdir -p build/versions
	set -e; for versions in lowest-direct highest; do \
		venv=build/versions/$$versions; \
		$(RESOLVE) pyproject.toml --python $(BIN)/python --resolution $$versions >$$venv.txt; \
		$(MAKE) VENV=$$venv PINS=$$venv.txt $$venv/.test; \
		$$venv/bin/python -m pytest $(ARGS); \
	done

# Tries the command as users get it: with no pins, and with none of the packages for tests.
test-install: $(VENV)/.test
	$(PYTHON) -m venv --clear build/install
	build/install/bin/python -m pip install --quiet --disable-pip-version-check .
	CBIR_TESTED_PYTHON="$(CURDIR)/build/install/bin/python" \
		$(BIN)/python -m pytest tests/systems/test_commands.py $(ARGS)

test-browsers: $(VENV)/.test $(VENV)/.browsers
	xvfb-run --auto-servernum $(BIN)/python -m pytest tests/web/other_browsers.py $(ARGS)

test-windows: export WINEPREFIX = $(WINDOWS)/wine
test-windows: export WINEPATH = Z:$(WINDOWS)/python/Library/bin
test-windows: export WINEDEBUG = -all
# NumPy needs Microsoft's C library, and LibRaw its OpenMP: with Wine's, pictures come out black.
# Wine is to fetch no Mono or Gecko, and to add no menu entries.
test-windows: export WINEDLLOVERRIDES = ucrtbase,vcomp140=n,b;mscoree,mshtml,winemenubuilder.exe=
# Under Wine, Python does not start if its output is a file, so that goes through a pipe.
test-windows: SHELL = bash
test-windows: build/windows/.test
	wine winecfg -v win10
	set -o pipefail; LC_ALL=C.UTF-8 PYTHONPATH="Z:$(CURDIR)" wine build/windows/python/python.exe \
		-m pytest --ignore-glob "*/test_browser_*" --ignore-glob "*/test_words_pages.py" \
		--ignore tests/models $(ARGS) 2>&1 | cat

# Wine 8 crashes in training on Python 3.12. Without ONNX Runtime, the tests of models are skipped.
build/windows/.test: pyproject.toml $(PINS) | $(VENV)/.pins
	rm -rf build/windows
	micromamba create --quiet --yes --prefix "$(WINDOWS)/python" --platform win-64 \
		--channel conda-forge --override-channels python=3.11
	rm -rf build/windows/python/lib # which Wine would confuse with Lib
	echo onnxruntime | $(BIN)/uv pip install --quiet --python $(BIN)/python --excludes - \
		--python-platform windows --python-version 3.11 --only-binary :all: --constraints $(PINS) \
		--target build/windows/python/Lib/site-packages \
		--requirements pyproject.toml build hatchling hypothesis pytest
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else sys.argv[1])' \
		'cbir needs Python 3.11 or newer. Name one: make PYTHON=python3.12 ...'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml $(PINS) | $(BIN)/python
	@echo "Installing cbir into $(VENV); this takes a minute, once."
	$(PIP) --constraint $(PINS) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.browsers $(VENV)/.benchmark: $(VENV)/.%: pyproject.toml $(PINS) | $(BIN)/python
	$(PIP) --constraint $(PINS) --editable ".[$*]"
	@touch $@

$(VENV)/.shiv: $(PINS) | $(BIN)/python
	$(PIP) --constraint $(PINS) shiv
	@touch $@

$(VENV)/.pins: | $(BIN)/python
	$(PIP) "uv>=0.14"
	@touch $@
