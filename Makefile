PYTHON ?= python3
DATA ?= $(or $(INKATLAS_DATA),../shared/data)
BIN := .venv/bin

.PHONY: run test bench starter cutter

run: .venv/requirements.txt
	$(BIN)/python launch.py serve

test: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

bench: .venv/requirements-dev.txt
	$(BIN)/python -m benchmarks $(ONLY)

starter: .venv/requirements.txt
	$(BIN)/python -m core.recognition.starter $(DATA)

cutter: .venv/requirements.txt
	$(BIN)/python -m core.segmenting.recipe $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# A copy of each list records what is installed, so an edited list installs again.
.venv/%.txt: %.txt requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r $<
	cp $< $@

