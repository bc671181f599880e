PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TOOLS := .venv/tools-installed

.PHONY: run test lint

run: $(INSTALLED)  ## Start the arena. Flags go in ARGS, as in: make run ARGS="--port 8080"
	$(BIN)/arena serve $(ARGS)

test: $(TOOLS)  ## Run the tests, fetching a browser first if there is none.
	$(BIN)/python -m tests.support.chromium
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(TOOLS)  ## Check style, types and the import rules.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later: pass PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[local]'
	touch $@

$(TOOLS): $(INSTALLED)
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
