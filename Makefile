PYTHON ?= python3
PYTHON39 ?= python3.9
VENDORED := {{cookiecutter.project_slug}}/.claude/hooks

.PHONY: new test test-py39 lint bench

new: .venv/new ## Generate a project. ARGS go to cookiecutter. With no input, it takes the defaults.
	.venv/bin/cookiecutter . $$([ -t 0 ] || [ ! -c /dev/stdin ] || echo --no-input) $(ARGS)

test: .venv/test ## Every test, the real Claude Code included. ARGS go to pytest.
	.venv/bin/pytest -q -n 2 $(ARGS)

test-py39: .venv39/test ## The vendored code, under the oldest Python that it supports.
	.venv39/bin/pytest -q -n 2 tests/vendored $(ARGS)

lint: .venv/lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy '$(VENDORED)/eidos.py' '$(VENDORED)/eidos_hooks' hooks src benchmarks

bench: .venv/new ## Exits 1 if a target in docs/performance.md is missed.
	.venv/bin/python -B benchmarks/run.py $(ARGS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/new: pyproject.toml | .venv/pyvenv.cfg
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/test .venv/lint: .venv/%: pyproject.toml | .venv/pyvenv.cfg
	.venv/bin/pip install --quiet --editable '.[$*]'
	touch $@

.venv39/test: Makefile
	$(PYTHON39) -m venv .venv39
	.venv39/bin/pip install --quiet pytest==8.4.2 pytest-xdist==3.8.0 'PyYAML>=6,<7'
	touch $@
