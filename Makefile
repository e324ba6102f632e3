# Each target makes the environment that it needs, and makes it again when pyproject.toml changes.
PYTHON ?= python3

.PHONY: demo test lint install-check

demo: .venv/installed
	.venv/bin/wordweave align examples/sample.txt --tokens words

test: lint
	.venv-dev/bin/pytest

lint: .venv-dev/installed
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports

# Installs from a wheel and from git, each extra alone, and the lowest versions. CHECKS picks some.
install-check: .venv-dev/installed
	.venv-dev/bin/python scripts/check_install.py $(CHECKS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --upgrade pip
	.venv-dev/bin/pip install --quiet torch==2.13.0 --editable ".[mt,ray,serve]" --group dev
	touch $@
