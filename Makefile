PYTHON ?= python3
DATA ?= $(or $(INKATLAS_DATA),../shared/data)
BIN := .venv/bin

.PHONY: run test mypy pytest bench starter cutter

run: .venv/requirements.txt
	$(BIN)/python launch.py serve

test: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) --no-print-directory --jobs 2 mypy pytest

mypy: .venv/requirements-dev.txt
	$(BIN)/mypy

# Idle threads have to sleep, or they spin on the cores that other tests need.
pytest: .venv/requirements-dev.txt
	OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4 $(BIN)/pytest \
		--numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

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

