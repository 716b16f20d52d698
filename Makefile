PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: setup demo chat test lint bench

setup: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "annai needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Installing annai into $(VENV) (about two minutes, once)" >&2
	@$(PYTHON) -m venv $(VENV) >&2
	@$(BIN)/python -m pip install --quiet --editable '.[dev]' >&2
	@$(BIN)/python -c 'from annai.nlu.training.networks import compile_kernels; compile_kernels()'
	@$(BIN)/python -c 'from annai.topics import LDA; LDA().fit(["cat dog"]).score(["cat dog"])'
	@touch $@

demo: setup
	@$(BIN)/annai serve --open

chat: setup
	@$(BIN)/annai chat

test: setup
	$(BIN)/pytest $(TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/replay.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/durability.py
	$(BIN)/python benchmarks/rasa_parity.py
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/serving.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/places.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/salience.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/lda.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/topics.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/streams.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/browsing.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/proposal.py)
	$(if $(ANNAI_DATA),$(BIN)/python benchmarks/understanding.py,@echo "Set ANNAI_DATA to compare with the peers")
