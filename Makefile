PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint pictures bench

demo: .venv/has-core
	@$(BIN)/python docs/demo.py

test: .venv/has-dev
	$(BIN)/python -m pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pictures: .venv/has-plot
	$(BIN)/python docs/draw_pictures.py

# For another benchmark or some groups: make bench NAME=quality, or NAME="speed auc fit"
NAME = speed
bench: .venv/has-bench
	$(BIN)/python -m benchmarks.$(NAME)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
