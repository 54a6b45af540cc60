# Every target builds what it needs in .venv. With CONDA= or without a conda, PYTHON builds it with py-rattler.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
PYTHON ?= python3
BIN := .venv/bin
ENVIRONMENT := .venv/.python-$(shell cat .python-version)
CONDA_PACKAGES = $(shell sed -n "s/^  - \([a-z]*>*=.*\)/'\1'/p" environment.yml)
# gensim comes from conda-forge. Triton, 1 GB, compiles GPU kernels.
NOT_INSTALLED := gensim $(if $(shell command -v nvidia-smi),,triton)
SYNC := $(BIN)/uv sync --quiet --locked --inexact $(NOT_INSTALLED:%=--no-install-package %) --extra study --group test
STUDY := $(BIN)/python -m postag_lib.study
# The lessons' arrays are small: more threads only wait for each other, badly so on a busy machine.
ONE_THREAD := OMP_NUM_THREADS=1
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 2 --dist loadfile
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: help setup study study-all compare handouts test lint unit notebooks-reproduce lab bench site site-test

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-20s %s\n", $$1, $$2}' Makefile

setup: .venv/.installed ## Build the environment and fetch the data
	$(BIN)/python -m postag_lib.corpora

study: setup ## Run every notebook, record the results and print the ranking
	$(ONE_THREAD) $(STUDY) notebooks

study-all: setup ## Also the long parts: other corpora, repeated runs, the transformer
	$(STUDY) grid $(ARGS); grid=$$?; $(ONE_THREAD) $(STUDY) notebooks && exit $$grid

compare: setup ## Run the comparison notebook on CORPUS=path, under build/
	$(if $(CORPUS),,$(error Name a corpus, as in: make compare CORPUS=my/treebank.conllu))
	$(STUDY) compare "$(CORPUS)" $(ARGS)

handouts: setup ## Write the lessons for students, with parts left blank, in build/handouts
	$(STUDY) handouts

test: lint ## Lint, types, unit tests, and proof that the notebooks reproduce
	$(ONE_THREAD) $(PYTEST)
	$(MAKE) notebooks-reproduce
	$(MAKE) site-test

lint: setup ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: setup ## The quick tests alone
	$(ONE_THREAD) $(PYTEST) -m "not slow"

notebooks-reproduce: setup ## Retrain in every notebook and check the records
	$(ONE_THREAD) $(PYTEST) --nbval-lax --nbval-current-env notebooks/*.ipynb

lab: setup ## Open JupyterLab
	$(BIN)/jupyter lab $(ARGS)

bench: setup ## Time our taggers beside their peers
	$(SYNC) --group bench
	$(BIN)/python -m benchmarks $(ARGS)

site: setup .venv/.site ## Build the book in build/site; the explorer trains any tagger not yet cached
	rm -rf build/site build/sphinx
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir build/sphinx . build/site $(ARGS)
	@echo "Open build/site/index.html"

site-test: site ## Check the book, also in Chromium if there is one (CHROMIUM=program insists)
	$(BIN)/pytest -m site -rs tests/site

.venv/.site: .venv/.installed
	$(SYNC) --group site
	touch $@

# The target names the Python version, so that an environment built for another version is replaced.
$(ENVIRONMENT):
	rm -rf .venv
ifeq ($(CONDA),)
	$(PYTHON) -m venv --clear build/bootstrap
	build/bootstrap/bin/python -m pip install --quiet "py-rattler>=0.30"
	build/bootstrap/bin/python scripts/create_environment.py "$(CURDIR)/.venv" $(CONDA_PACKAGES)
	rm -rf build/bootstrap
else
# `env create` cannot leave out the default channels, and Miniconda stops until their terms are accepted.
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/.venv" --override-channels --channel conda-forge $(CONDA_PACKAGES)
endif
	$(BIN)/python -m pip install --quiet --root-user-action ignore "uv>=0.14"
	touch $@

.venv/.installed: pyproject.toml uv.lock | $(ENVIRONMENT)
	$(SYNC)
	touch $@
