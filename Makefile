PYTHON ?= python3
PYTHON310 ?= python3.10
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml $(shell find wrapper solvers man ! -type d ! -name '*.pyc')
# PyPI's cbc and CPLEX come last, and its clasp if there is no other. The tests use every solver that they find.
CLASP := $(if $(shell command -v clasp),,$(VENV)/solvers/clasp)
RUN := PATH="$$PATH:$(CURDIR)/$(VENV)/solvers" PYTHONPATH=tests $(BIN)/python

.PHONY: demo test soak bench bench-jobs papers lint clean

demo: $(VENV)/installed $(CLASP)
	@$(RUN) -m benchmarks.demo

test: $(VENV)/installed $(VENV)/extra-test $(addprefix $(VENV)/solvers/,cbc cplex) $(CLASP)
	$(RUN) -m pytest -q -n 4 --dist worksteal $(PYTEST)

# make soak SOAK='cbc --count 1000' runs a part. All of it takes about half an hour on two cores.
soak: $(VENV)/installed $(VENV)/extra-test $(addprefix $(VENV)/solvers/,cbc cplex)
	$(RUN) -m soak $(SOAK)

# make bench BENCH='--streams setcover' runs one stream. The peer rtac needs Python 3.10, and is skipped without it.
bench: $(VENV)/installed $(VENV)/extra-bench
	-@$(MAKE) --no-print-directory .bench/rtac/installed
	RTAC_PYTHON=.bench/rtac/bin/python $(RUN) -m benchmarks.bench $(BENCH)

# SMAC_PYTHON names a Python that has smac, and RSCRIPT an Rscript that has irace and jsonlite. Each is skipped without.
bench-jobs: $(VENV)/installed $(VENV)/extra-bench
	$(RUN) -m benchmarks.crowds
	$(RUN) -m benchmarks.tuners

papers: $(VENV)/installed $(VENV)/extra-bench
	$(RUN) -m benchmarks.papers $(PAPERS)

.bench/rtac/installed:
	$(PYTHON310) -m venv $(@D) && $(@D)/bin/python -m pip install --quiet rtac==0.0.1.4 || { rm -rf $(@D); false; }
	@touch $@

lint: $(VENV)/installed $(VENV)/extra-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy wrapper
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf $(VENV) build *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A real install, not an editable one: that is what users run, and it starts faster.
$(VENV)/installed: $(SOURCES) | $(VENV)/extra-demo
	rm -rf build
	$(BIN)/python -m pip install --quiet --no-deps --force-reinstall .
	@touch $@

$(VENV)/extra-%: pyproject.toml | $(BIN)/python
	rm -rf build
	$(BIN)/python -m pip install --quiet '.[$*]'
	@touch $@

script = mkdir -p $(@D) && printf '\#!/bin/sh\nexec "%s" -E "%s" "$$@"\n' "$(CURDIR)/$(BIN)/python" "$(1)" >$@ && chmod +x $@

$(VENV)/solvers/cbc: | $(VENV)/extra-test
	@mkdir -p $(@D)
	@ln -sf "$$($(BIN)/python -c 'import cbcbox; print(cbcbox.cbc_bin_path())')" $@

$(VENV)/solvers/clasp: | $(BIN)/python
	@$(call script,$(CURDIR)/tests/support/clingo_clasp.py)

# Where IBM's library has no build for this Python there is no cplex, and its tests skip.
$(VENV)/solvers/cplex: Makefile | $(VENV)/extra-test
	@if $(BIN)/python -c 'import cplex' 2>/dev/null; then $(call script,-msolver_auto.engines.dialects.cplex_runner); fi

.SECONDARY: $(VENV)/extra-demo
