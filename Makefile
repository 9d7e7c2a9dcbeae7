PYTHON ?= python3
VENV ?= .venv
RECIPE ?= demo
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.DEFAULT_GOAL := help
.PHONY: help install train-objectuni train-panoctrl test lint

train = $(BIN)/$(1) train --recipe $(RECIPE) $(if $(DATA),--data $(DATA)) $(if $(RUN),--run "$(RUN)") $(ARGS)

help: ## List the targets and their settings
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-17s %s\n", $$1, $$2}' $(MAKEFILE_LIST)
	@echo
	@echo '  RECIPE=demo|small|paper   DATA="manifests or folders"   RUN=folder   ARGS="--trainer.max_steps=20"'

install: $(INSTALLED) ## Create .venv and install the project (other targets do this when needed)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

train-objectuni: $(INSTALLED) ## Train every stage of Object-Uni, then write its report
	$(call train,object-uni)

train-panoctrl: $(INSTALLED) ## Train every stage of PanoCtrl, then write its report
	$(call train,panoctrl)

test: $(INSTALLED) ## Run the tests on CPU
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED) ## Run ruff, mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
