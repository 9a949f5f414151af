# `make help` lists the targets. DATA=dir chooses the workspace, and ARGS=… passes flags on.

PYTHON ?= python3
BIN := .venv/bin
FANSTYLE := $(BIN)/fanstyle

# The shell reads these from the environment, so a quote, a space or a $ in one stays text.
define pass_as_text
override $(1) := $$(value $(1))
export $(1)
endef
$(foreach name,DATA FROM FANDOMS AUTHORS STORIES CONTACT BASIS SOURCE,$(eval $(call pass_as_text,$(name))))

workspace = --data "$${DATA:-$(1)}"
DEFAULT := $(call workspace,$${FANSTYLE_DATA:-data})
DEMO := $(call workspace,data-demo)
CLASSICS := $(call workspace,data-classics)
GPU := $(call workspace,data-gpu)
PAN := $(call workspace,data-pan)
NAMES_TARGETS := $(or $(FANDOMS),$(AUTHORS),$(STORIES),$(SOURCE),$(filter --fandom% --author% --story% --plan% --all --base-url%,$(ARGS)))

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup demo crawl import build-dataset benchmark classics pan background test lint speed gpu

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

setup: .venv/.installed ## Install fanstyle into .venv (every other target does this first)

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("fanstyle needs Python 3.11 to 3.14. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q src/fanstyle crawler cleaning dataset models benchmarks
	@touch $@

demo: setup ## Run the whole pipeline on the synthetic practice site, in data-demo
	@$(FANSTYLE) crawl --practice $(DEMO)
	@$(FANSTYLE) build-dataset $(DEMO)
	@$(FANSTYLE) benchmark $(DEMO) $(ARGS)

crawl: setup ## Crawl FANDOMS=, AUTHORS= or STORIES= with CONTACT= (BASIS=, SOURCE=wayback); with none, the practice site
	@set -f; set -- $(if $(NAMES_TARGETS),,--practice); \
	for one in $$FANDOMS; do set -- "$$@" --fandom "$$one"; done; \
	for one in $$AUTHORS; do set -- "$$@" --author "$$one"; done; \
	for one in $$STORIES; do set -- "$$@" --story "$$one"; done; \
	$(FANSTYLE) crawl $(DEFAULT) "$$@" --contact "$$CONTACT" --basis "$$BASIS" --source "$${SOURCE:-site}" $(ARGS)

import: setup ## Import FROM=path: dumps, saved pages, tables, folders
	@test -n "$$FROM" || { echo "Say what to import: make import FROM=path" >&2; exit 2; }
	@$(FANSTYLE) import $(DEFAULT) $(ARGS) -- "$$FROM"

build-dataset: setup ## Clean, count and sample
	@$(FANSTYLE) build-dataset $(DEFAULT) $(ARGS)

benchmark: setup ## Run the systems and write the report
	@$(FANSTYLE) benchmark $(DEFAULT) $(ARGS)

classics: setup ## The pipeline on public-domain books, in data-classics; downloads them unless FROM=folder
	@test -n "$$FROM" || $(FANSTYLE) download-classics data-classics-books
	@$(FANSTYLE) import $(CLASSICS) -- "$${FROM:-data-classics-books}"
	@$(FANSTYLE) build-dataset $(CLASSICS) --keep-names
	@$(FANSTYLE) benchmark $(CLASSICS) $(ARGS)

pan: setup ## The swap test on fan fiction, in data-pan; FROM= is PAN 2019's training folder
	@test -n "$$FROM" || { echo "Say where PAN 2019's training folder is: make pan FROM=folder" >&2; exit 2; }
	@$(FANSTYLE) import $(PAN) -- "$$FROM"
	@$(FANSTYLE) clean $(PAN) --keep-names
	@for language in en es fr it; do \
		$(FANSTYLE) sample $(PAN) --language $$language --experiment zero-knowledge --instances 100 \
			--train-words 1000 --val-words 0 --test-words 500 --merge dataset/sampling/pan/pan19_fandom_groups.tsv || exit; \
	done
	@$(FANSTYLE) benchmark $(PAN) $(or $(ARGS),--system svm --system svm-sa --system invariant)

background: setup ## Fit the shipped background again, as data-background/pool.npz; downloads its books unless FROM=folder
	@test -n "$$FROM" || $(FANSTYLE) download-classics data-background/books --pool
	@$(FANSTYLE) fit-background data-background/pool.npz --books "$${FROM:-data-background/books}"

test: setup ## Run the tests
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --dist worksteal $(ARGS)

lint: setup ## Check style, types and the import rules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

speed: setup ## Measure speed and memory against their targets; ARGS="counting" picks scripts
	@for script in $(or $(ARGS),starting importing ebooks cleaning duplicates living counting pairs training heads ppm verifying); do $(BIN)/python -m tests.speed.$$script || exit; done

gpu: setup ## On a GPU: its tests, timings and the paper's encoders, into data-gpu/gpu-report.txt; FROM= as for classics
	@$(BIN)/python -m tests.speed.gpu
	@test -n "$$FROM" || $(FANSTYLE) download-classics data-classics-books
	@$(FANSTYLE) import $(GPU) -- "$${FROM:-data-classics-books}"
	@$(FANSTYLE) build-dataset $(GPU) --keep-names
	@$(FANSTYLE) sample $(GPU) --experiment cross-fandom --experiment probe
	@$(FANSTYLE) sample $(GPU) --experiment high-imbalance --train-words 40000 --val-words 0
	@$(BIN)/python -m tests.speed.gpu $(GPU)
