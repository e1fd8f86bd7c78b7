PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist worksteal

.PHONY: demo test test-all lint

demo: .venv/product
	$(BIN)/synvec train experiment=semantic

test: .venv/installed
	$(PYTEST) -m 'not slow'

test-all: .venv/installed
	$(PYTEST)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/product: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c requirements.txt -e .
	touch $@

.venv/installed: .venv/product
	$(BIN)/pip install --quiet -c requirements.txt -e '.[dev]'
	touch $@
