PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: install bench gpu test lint

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

bench: install
	$(BIN)/inpaintkit bench --models tmgan,saad,ce

gpu: install
	$(BIN)/python benchmarks/gpu.py

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npx --yes @biomejs/biome@2.6.13 check --error-on-warnings
