PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadfile
FRAMEWORKS := .venv-frameworks

.PHONY: run test lint frameworks stress bench bench-scale bench-watching corpus bytecode

run: .venv/.installed
	$(BIN)/ara run S1-KERNEL-MIRROR-C01

test: bytecode
	$(PYTEST)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Unmodified scripts for Hydra, Lightning and the like, run with the real libraries.
frameworks: bytecode $(FRAMEWORKS)/.installed
	ARA_FRAMEWORKS=$(CURDIR)/$(FRAMEWORKS) $(BIN)/pytest tests/frameworks

stress: bytecode
	ARA_STRESS=1 $(PYTEST) $(wildcard tests/*/test_stress*.py tests/*/test_state_machine.py) tests/judge/test_simulation.py

bench: bytecode bench/.peers/.installed
	$(BIN)/python -m bench.peers
	$(BIN)/python -m bench.watching

bench-scale: bytecode
	$(BIN)/python -m bench.scale

bench-watching: bytecode
	$(BIN)/python -m bench.watching

# The parallel text of the experiments on real language: a download of 500 MB, which needs micromamba.
corpus: .venv/.installed
	$(BIN)/python $(INSTALL) --editable ".[corpus]"
	$(BIN)/python -m ara_cli.probes.fetch_corpus

# As an installed wheel has it, even where Python is told to write none.
bytecode: .venv/.installed-dev
	$(BIN)/python -m compileall -q ara_cli

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python $(INSTALL) --editable ".[dev]"
	touch $@

$(FRAMEWORKS)/.installed: tests/frameworks/requirements.txt
	$(PYTHON) -m venv $(FRAMEWORKS)
	$(FRAMEWORKS)/bin/python -m pip install --quiet --requirement $<
	touch $@

bench/.peers/.installed:
	$(PYTHON) -m venv bench/.peers
	bench/.peers/bin/python -m pip install --quiet dvc falsify hydra-core hydra-joblib-launcher
	touch $@
