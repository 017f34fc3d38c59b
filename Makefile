PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo install test lint pins

## Install what is needed, Lean included, and review a branch that adds the example project.
demo: .venv/product
	sh examples/demo.sh

install: .venv/product

## The tests fetch and start Lean, bubblewrap, Redis and PostgreSQL themselves.
test: .venv/tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy .
	$(BIN)/lint-imports

## Pin what a fresh install takes. To upgrade a package, delete its line first.
pins:
	rm -rf .venv
	$(MAKE) .venv/tools
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
	touch .venv/product .venv/tools

.venv/product: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lemmabot needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/tools: .venv/product
	$(INSTALL) --editable '.[dev,train]'
	command -v chromium || $(BIN)/playwright install --no-shell chromium || echo "No browser: its tests will be skipped."
	touch $@
