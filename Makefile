# Each target does its own set-up. ARGS is passed on, as in `make run ARGS="--suite gf16"`.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test check bench nightly install develop

run: install
	$(BIN)/harness run $(or $(ARGS),--suite all)

test: develop
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

check: develop
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/pytest tests/benchmarks/test_registry.py $(ARGS)

nightly: install
	$(BIN)/harness nightly $(ARGS)

install: $(VENV)/.installed
develop: $(VENV)/.developing $(VENV)/.kenlm

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@ $(VENV)/.installed

# KenLM is a peer and a test oracle. Its release holds a binding generated for Python 3.12, so that is made again.
$(VENV)/.kenlm: | $(VENV)/.developing
	$(BIN)/python -m pip download --quiet --no-deps --constraint constraints.txt --dest $(VENV)/src kenlm
	cd $(VENV)/src && tar -xf kenlm-*.tar.gz
	$(BIN)/cython -2 --cplus $(VENV)/src/kenlm-*/python/kenlm.pyx
	$(BIN)/python -m pip install --quiet $(abspath $(VENV))/src/kenlm-*/
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.15 or later is needed; name one with PYTHON=" if sys.version_info < (3, 15) else 0)'
	$(PYTHON) -m venv $(VENV)
