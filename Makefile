# Each target first makes .venv if it is missing. PYTHON picks the interpreter: 3.11 to 3.13.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: install demo test test-avx2 test-slow lint notebooks bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("senseshift needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) -e '.[dev]'
	touch $@

DEMO := outputs/demo
SMALL_BERT := model.encoder=google/bert_uncased_L-2_H-128_A-2

demo: install
	@printf '\n== 1. Which of these words changed, in the State of the Union addresses before and after 1900?\n'
	$(BIN)/senseshift change experiment=change_best 'dataset.targets=[outstanding,issues,want,justice,liberty,river]' hydra.run.dir=$(DEMO)/change
	@printf '\n== 2. Which senses do two of them have?\n'
	$(BIN)/senseshift induce 'dataset.targets=[outstanding,issues]' $(SMALL_BERT) hydra.run.dir=$(DEMO)/induce
	@printf '\n== 3. When was each sense in use?\n'
	$(BIN)/senseshift timeline dataset=table dataset.path=$(DEMO)/induce/senses.tsv 'periods=[1790-1899,1900-1949,1950-2026]' hydra.run.dir=$(DEMO)/timeline
	@printf '\n== 4. Which model tells senses apart? The test merges words: was each "moneypeace" money, or peace?\n'
	$(BIN)/senseshift wsd -m model=ngram,bert_frozen,hybrid $(SMALL_BERT) hydra.sweep.dir=$(DEMO)/wsd
	@printf '\n== 5. The same, as a table for a paper.\n'
	$(BIN)/senseshift report output=$(DEMO)/report
	@printf '\nEach run has a report.html, under $(DEMO). To browse and compare them all: $(BIN)/senseshift ui\n'

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2

# The tests whose numbers pass through torch, oneDNN or the numba kernels, with the first two held to AVX2.
AVX2 := ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2
NUMERIC := tests/encoder/test_precision.py tests/encoder/test_vectors.py tests/encoder/test_uses.py \
	tests/wsd/classifiers/test_fine_tuning.py tests/wsd/test_gloss.py tests/induce/test_pipeline.py tests/change/models/test_sgns.py

test-avx2: install
	OMP_NUM_THREADS=1 $(AVX2) $(BIN)/pytest -q -n 2 $(NUMERIC)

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

BENCH := $(BIN)/python benchmarks

bench: install
	$(BENCH)/large_change.py --millions 30 100 300 --runs periods
	$(BENCH)/reading.py --millions 30 --cases articles books tei_books tei_words
	for name in predict encoding sgns wsd timeline commands annotation_delay neighbourhood gpu; do $(BENCH)/$$name.py || exit; done
