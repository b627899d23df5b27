# Each target first makes .venv if it is missing. PYTHON picks the interpreter: 3.11 to 3.13.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: install demo test test-slow lint notebooks bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("senseshift needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e '.[dev]'
	touch $@

demo: install
	$(BIN)/senseshift change
	$(BIN)/senseshift wsd -m model=ngram,bert_frozen,bert_multitask model.encoder=google/bert_uncased_L-2_H-128_A-2
	$(BIN)/senseshift report
	@echo
	@echo "Each run has a report.html, under outputs/ and multirun/. To browse and compare them all: $(BIN)/senseshift ui"

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2

# Ray pins older versions of other packages, so these get an environment of their own.
.venv-slow/installed: pyproject.toml constraints.txt
	test -x .venv-slow/bin/python || $(PYTHON) -m venv .venv-slow
	.venv-slow/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev,slow-tests]'
	touch $@

test-slow: .venv-slow/installed
	.venv-slow/bin/pytest -q -m slow -rs

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: install
	$(BIN)/pytest -q -m notebook

bench: install
	for name in sgns encoding wsd many_words many_fits frozen whole_job cached_sweep reading timeline neighbourhood gpu; do $(BIN)/python benchmarks/$$name.py || exit; done
