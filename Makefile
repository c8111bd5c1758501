PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := agentx_app agentx_core agentx_models deployments flows tasks

.PHONY: setup compiled demo test lint bench constraints

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: run make PYTHON=python3.11")'
	@echo "Installing into .venv. The first time, this takes a minute or two."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@

demo: setup
	@$(BIN)/agentx demo

# Where Python is told to write no bytecode, each of the commands that tests start would compile the source anew.
compiled: setup
	@$(BIN)/python -m compileall -q $(PACKAGES)

test: compiled
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Reproduces docs/benchmarks.md. DATA is a folder of retrieval sets, and RUNS one of recorded agent runs.
# CLONES holds the repositories of the questions, and QUESTIONS names more files of those.
# Without them, those figures are left out.
bench: compiled
	@status=0; for benchmark in stale_pages stale_statements verify_scale query_latency query_startup \
		"secret_screen $(if $(DATA),$(DATA)/aws-docs/pages)" daemon \
		prompt_hook "ingest $(RUNS)" absorb_faults everything_at_once limits \
		fact_ledger gap_grouping lesson_fitting lesson_simulation \
		lesson_report knowledge_scale fact_queries $(if $(RUNS),"recurring_failures $(RUNS)" "lesson_delivery $(RUNS)") \
		$(if $(CLONES),"answer_quality $(CLONES) $(QUESTIONS) $(wildcard benchmarks/real_docs/*.json)") \
		$(if $(DATA),"verify_mentions $(DATA)" "retrieval $(DATA)" "answer_scale $(DATA)" \
		"search_startup $(DATA)" "search_scale $(DATA)"); do \
		echo; echo "== $$benchmark"; $(BIN)/python -m benchmarks.$$benchmark || status=1; \
	done; exit $$status

# Pins what is installed in .venv. To upgrade, install the newer versions there first.
constraints:
	$(BIN)/python -m pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools > constraints.txt
