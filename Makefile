.DEFAULT_GOAL := help
.PHONY: help book test test-studies test-browser data reference validate lab lint bench notebooks clean

# The environment from environment.yml is used when it is active; otherwise .venv is made.
ifdef LATENT_INTENTIONS_CONDA
VENV ?= $(CONDA_PREFIX)
endif
VENV ?= .venv
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
  $$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null \
  && echo $$p && break; done)
RUN := $(VENV)/bin/python -m
READY := $(VENV)/.latent-intentions-ready
TORCH := $(shell grep '^torch==' constraints.txt)
TORCH_CPU_INDEX := https://download.pytorch.org/whl/cpu
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1 \
  LOKY_MAX_CPU_COUNT=1

# $(call option,--flag,NAME) passes the variable NAME, if it is set, as one literal word.
option = $(if $(value $2),$1='$(subst ','\'',$(value $2))')
unexport DATA ENDOWMENT NAMES WHERE MIRROR CHAPTERS PARAMS JOBS

help: ## list the commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-13s %s\n", $$1, $$2}' Makefile

book: $(READY) ## run stale chapters and render _build/html (PARAMS="seed=1", CHAPTERS=, JOBS=), or report on DATA=path (ENDOWMENT=, NAMES=, WHERE=)
	@$(RUN) latent_intentions.publish book $(call option,--parameters,PARAMS) \
	  $(call option,--chapters,CHAPTERS) $(call option,--jobs,JOBS) \
	  $(call option,--data,DATA) $(call option,--endowment,ENDOWMENT) \
	  $(call option,--columns,NAMES) $(call option,--where,WHERE)

test: $(READY) ## run the tests, and every chapter with small parameters
	$(ONE_THREAD) $(RUN) pytest --numprocesses=auto --dist=worksteal

test-studies: $(READY) ## run only the tests that need the public studies
	$(ONE_THREAD) $(RUN) pytest --numprocesses=auto --dist=worksteal -m studies

test-browser: book ## open every page of the built book in Chromium, offline
	$(RUN) pytest --numprocesses=auto tests/browser

data: $(READY) ## download the public studies into data/raw (MIRROR=folder copies them instead)
	@$(RUN) latent_intentions.panel.download $(call option,--mirror,MIRROR)

reference: $(READY) ## refit the motives' reference to the public studies
	@$(RUN) latent_intentions.publish.reference

notebooks: $(READY) ## write the paired notebooks/*.ipynb, for papermill or Jupyter
	@$(RUN) latent_intentions.publish notebooks

lab: notebooks ## open the chapters in JupyterLab, with pairing on
	JUPYTER_PREFER_ENV_PATH=1 $(RUN) jupyterlab notebooks

lint: $(READY) ## ruff on all code, mypy and the import contract on the library
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(VENV)/bin/lint-imports

BENCHMARKS := $(filter-out harness tables timing,$(basename $(notdir $(wildcard benchmarks/*.py))))
bench: $(READY) ## time each feature beside its peer (ONLY=name for one)
	@for name in $(or $(ONLY),$(BENCHMARKS)); do $(ONE_THREAD) $(RUN) benchmarks.$$name || exit; done

VALIDATIONS := $(basename $(notdir $(wildcard validation/*.py)))
validate: $(READY) ## run the long simulation studies (ONLY=name for one)
	@for name in $(or $(ONLY),$(VALIDATIONS)); do $(RUN) validation.$$name || exit; done

clean: ## remove the built book and its cached fits
	rm -rf _build

# On Linux, PyPI's torch brings gigabytes of CUDA, so the CPU build goes in first: from a wheel
# that pip can find locally, or else from PyTorch's own index.
$(READY): pyproject.toml constraints.txt
	@test -x $(VENV)/bin/python || \
	  $(or $(PYTHON),echo "Python 3.11, 3.12 or 3.13 is needed." >&2; false) -m venv $(VENV)
	@echo "Installing the pinned packages into $(VENV)"
	@test "$$(uname)" != Linux || \
	  $(RUN) pip install --quiet --no-deps --no-index $(TORCH) 2>/dev/null || \
	  $(RUN) pip install --quiet --no-deps --index-url $(TORCH_CPU_INDEX) $(TORCH)
	@$(RUN) pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@$(RUN) latent_intentions.publish notebooks
	@touch $@
