PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint wheel-check lowest-check judge clean

demo: $(VENV)/.installed  ## Score the example rows
	$(BIN)/samesay score examples/answers.jsonl examples/chat.jsonl --view

test: $(VENV)/.test-tools  ## Run the tests; those that need a missing extra are skipped
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

lint: $(VENV)/.test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/.test-tools  ## Install the wheel into a clean environment and run the main job
	$(BIN)/python .ci/check_install.py

lowest-check: $(VENV)/.test-tools  ## The same, on the lowest versions that pyproject.toml allows
	$(BIN)/python .ci/check_install.py --lowest

judge: $(VENV)/.training-tools  ## Train the judge again; docs/judge.md says what DATA holds
	$(if $(DATA),,$(error Name the folder of public data, as in: make judge DATA=../data))
	SAMESAY_CACHE=build/judge $(BIN)/python -m training "$(DATA)"

clean:
	rm -rf $(VENV) dist benchmarks/out

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

$(VENV)/.test-tools: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

$(VENV)/.training-tools: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[torch]"
	touch $@
