PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-servers faults folders load scaling lint lock bench

run: $(VENV)/.installed
	@exec $(BIN)/tagsite serve $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile $(ARGS)

# Again on PostgreSQL with Redis, less the tests that use no database or choose their own.
test-servers: $(VENV)/.installed-dev
	$(BIN)/python -m tests.support.servers $(BIN)/pytest --numprocesses=2 --dist=loadfile \
		-m "uses_database and not own_servers" $(ARGS)

faults folders load scaling: $(VENV)/.installed-dev
	$(BIN)/python -m tests.drills.$@ $(ARGS)

# SCALE=0.1 is a quick run. JSON=FILE keeps the figures. ROWS="related facets" runs only those.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks $(ROWS) --scale $(or $(SCALE),1) $(if $(JSON),--json $(JSON))

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Rewrites the pinned versions after a change to pyproject.toml.
lock:
	uv pip compile pyproject.toml --extra dev --extra bench --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.installed
