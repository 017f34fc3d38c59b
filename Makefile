VERSION := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(VERSION)),python$(VERSION),python3)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
RESOLVE := $(BIN)/uv pip compile --quiet --system-certs --no-header --no-annotate --all-extras \
  --python-version $(VERSION) pyproject.toml
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo install test coverage lint resolve pins

## Install what is needed, Lean included, and review a branch that adds the example project.
demo: .venv/product
	sh examples/demo.sh

install: .venv/product

## The tests fetch and start Lean, bubblewrap, Redis and PostgreSQL themselves.
test: .venv/tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

## Run the tests, and list the lines and branches that they miss. Tracing is slow, so CI does not.
coverage: .venv/tools
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest --numprocesses 2 --dist loadfile $(ARGS)
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy .
	$(BIN)/lint-imports

## Check that all extras install together under the pins.
resolve: .venv/tools
	$(RESOLVE) --constraints constraints.txt --python-platform x86_64-manylinux_2_28 > /dev/null

## Pin one set of versions for all extras, so that the tests run on what the GPU install gets.
## To upgrade a package, delete its line first, or give ARGS=--upgrade for all.
pins:
	$(RESOLVE) --universal --output-file constraints.txt $(ARGS)

.venv/product: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "lemmabot needs Python 3.14 or later.")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/tools: .venv/product
	@$(BIN)/python -V | grep -qF ' $(VERSION).' \
	  || { echo "The tests need Python $(VERSION), for torch. Install it and delete .venv." >&2; exit 1; }
	$(INSTALL) --editable '.[dev,train]'
	command -v chromium || $(BIN)/playwright install --no-shell chromium || echo "No browser: its tests will be skipped."
	touch $@
