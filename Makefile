PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint pins

run: .venv/requirements.installed
	$(BIN)/python -m cifeatures

# Two processes that each started a thread a core would mostly wait for each other.
test: .venv/requirements-dev.installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# After changing the dependencies in pyproject.toml. It needs uv.
PIN := uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --quiet --custom-compile-command "make pins"
pins:
	$(PIN) --output-file requirements.txt
	$(PIN) --extra dev --constraint requirements.txt --output-file requirements-dev.txt

.venv/%.installed: %.txt | $(BIN)/pip
	$(BIN)/python -m pip install --requirement $<
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
