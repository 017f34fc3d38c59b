PYTHON ?= python3
# The `gpu` extra gets 2.14.0. This one also comes as a small build for the CPU.
TORCH ?= 2.13.0
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
RESOLVE := $(BIN)/uv pip compile --quiet --system-certs --no-header --no-annotate --all-extras pyproject.toml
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

## Check that all extras install together under the pins: here, and on the images' Python.
resolve: .venv/tools
	for python in 3.11 3.12; do \
	  $(RESOLVE) --constraints constraints.txt --python-version $$python \
	    --python-platform x86_64-manylinux_2_28 > /dev/null || exit; \
	done

## Pin one set of versions for all extras, so that the tests run on what the GPU install gets.
## To upgrade a package, delete its line first. torch and its GPU libraries are pinned by vLLM.
pins:
	cp constraints.txt .venv/pins.txt
	$(RESOLVE) --universal --python-version 3.11 --output-file .venv/pins.txt
	grep -Ev '^(torch==|triton==|nvidia-|cuda-)' .venv/pins.txt > constraints.txt

.venv/product: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lemmabot needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/tools: .venv/product
	$(INSTALL) --editable '.[dev,train]' torch==$(TORCH)
	command -v chromium || $(BIN)/playwright install --no-shell chromium || echo "No browser: its tests will be skipped."
	touch $@
