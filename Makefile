export DIR ?= my-project
PYTHON ?= python3
PYTHON39 ?= python3.9
PYTHON315 ?= python3.15
# This command runs a Python for Windows that has pytest and PyYAML, such as: wine python.exe
WINDOWS_PYTHON ?= python
VENDORED := {{cookiecutter.project_slug}}/.claude/hooks
BRIDGE := {{cookiecutter.project_slug}}/.claude/skills/eidos-meter/hooks
# The vendored files carry marks that keep a project's ruff away. Ours gets past them: naming the
# config overrules their ruff.toml, and the entry script is read without its comments to linters.
RUFF ?= .venv/bin/ruff
OUR_RUFF := $(RUFF) --config pyproject.toml
ENTRY_SCRIPT := sed -E 's/^\# (flake8|fmt):.*/\#/' '$(VENDORED)/eidos.py'

.PHONY: new test test-all test-py39 test-py315 test-windows lint ruff files bench picture

new: .venv/new ## Makes the project DIR, or adds the hooks to it. With no input, it takes the defaults.
	.venv/bin/cookiecutter-eidos "$$DIR" $$([ -t 0 ] || [ ! -c /dev/stdin ] || echo --no-input) $(ARGS)

test: .venv/test ## The fast tests, and the main ones of generation and of the real Claude Code.
	.venv/bin/pytest -q -n 2 -m quick $(ARGS)

test-all: .venv/test ## Every test. ARGS go to pytest.
	.venv/bin/pytest -q -n 2 $(ARGS)

test-py39 test-py315: test-py%: .venv%/fast ## The vendored code, on the oldest and newest Python.
	.venv$*/bin/pytest -q -n 2 tests/vendored $(ARGS)

test-windows: ## The vendored code, on WINDOWS_PYTHON.
	@$(WINDOWS_PYTHON) -c "import os, sys; sys.exit(os.name != 'nt' and 'Set WINDOWS_PYTHON to a Python for Windows.')"
	$(WINDOWS_PYTHON) -m pytest -q tests/vendored $(ARGS)

lint: .venv/lint
	$(MAKE) --no-print-directory ruff
	.venv/bin/mypy '$(VENDORED)/eidos.py' '$(VENDORED)/eidos_hooks' hooks src benchmarks docs
	for module in '$(BRIDGE)'/*.js; do \
	  DENO_NO_UPDATE_CHECK=1 .venv/bin/deno lint --rules-include=no-undef - < "$$module" || exit 1; \
	done

ruff: ## The first part of lint.
	$(OUR_RUFF) check .
	$(OUR_RUFF) format --check .
	$(ENTRY_SCRIPT) | $(OUR_RUFF) check --stdin-filename eidos.py
	$(ENTRY_SCRIPT) | $(OUR_RUFF) format --diff --stdin-filename eidos.py

files: ## Writes the list of shipped files again, by which `doctor` notices a lost one.
	cd '$(VENDORED)/..' && find commands hooks/eidos_hooks -name '*.py' -o -name '*.md' \
	  | LC_ALL=C sort > hooks/eidos_hooks/FILES

bench: .venv/test ## Exits 1 if a target in docs/performance.md is missed.
	.venv/bin/python -B benchmarks/run.py $(ARGS)

picture: .venv/test ## Draws the README's picture again, from a scripted run of the real program.
	.venv/bin/python -B docs/picture.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/new: pyproject.toml | .venv/pyvenv.cfg
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/test .venv/lint: .venv/%: pyproject.toml | .venv/pyvenv.cfg
	.venv/bin/pip install --quiet --editable '.[$*]'
	touch $@

.venv39/fast .venv315/fast: .venv%/fast: Makefile
	$(PYTHON$*) -m venv .venv$*
	.venv$*/bin/pip install --quiet pytest==8.4.2 pytest-xdist==3.8.0 'PyYAML>=6,<7'
	touch $@
