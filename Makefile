# Each target does its own set-up. It needs only Python 3.11 or later: make PYTHON=python3.12 ...
PYTHON ?= python3
ARGS ?=
# Most tests wait for a worker or a server, so one process more than there are cores.
JOBS ?= $(shell echo $$(( $$(getconf _NPROCESSORS_ONLN) + 1 )))

# A file stays in one process, whose servers and workers its tests share. See tests/conftest.py
# for the order.
PARALLEL = -n $(JOBS) --dist loadfile --no-loadscope-reorder

UV := .tools/uv/bin/uv
BIN := .venv/bin
# The demo has an environment of its own, with no extras, as a new user's would be.
DEMO := .tools/demo
NODE := tests/chat/node
# Debian keeps PgBouncer in /usr/sbin, which is on root's PATH alone.
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin
# Else every worker that a test starts may compile its libraries afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help setup demo test test-long lint bench chaos guards package
# The targets share environments and the system's package manager.
.NOTPARALLEL:

help:
	@echo "make demo     kill a worker in the middle of a refund, and see one refund"
	@echo "make test     run the tests on private servers (ARGS go to pytest)"
	@echo "make test-long  run the tests that are too slow for make test"
	@echo "make lint     check style, types and layers"
	@echo "make bench    run the benchmarks (takes ARGS)"
	@echo "make chaos    run turns under crashes and outages (takes ARGS)"
	@echo "make guards   remove each guard from a copy of the source, and see a test fail (takes ARGS)"
	@echo "make package  build the packages, install them afresh and run the demo from each"

demo: $(DEMO)/.installed
	$(DEMO)/bin/onceward demo

setup: .venv/.installed-dev
	@sh scripts/install_programs.sh redis postgresql pgbouncer chromium docker-compose

test: setup
	$(BIN)/pytest $(PARALLEL) -m "not long" $(ARGS)

test-long: setup $(NODE)/node_modules/.installed
	$(BIN)/pytest $(PARALLEL) -m long $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench
	@sh scripts/install_programs.sh redis postgresql
	$(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/.installed-dev
	@sh scripts/install_programs.sh redis postgresql
	$(BIN)/python -m tests.chaos $(ARGS)

guards: setup
	$(BIN)/python -m tests.guards $(ARGS)

package: | $(UV)
	$(PYTHON) scripts/check_package.py --uv $(UV) $(ARGS)

$(UV):
	@sh scripts/install_uv.sh "$(PYTHON)" .tools/uv

.venv/pyvenv.cfg $(DEMO)/pyvenv.cfg: | $(UV)
	$(UV) venv --quiet --python .tools/uv/bin/python $(@D)

# `uv pip`, unlike `uv sync`, writes no lock file.
$(DEMO)/.installed: pyproject.toml | $(DEMO)/pyvenv.cfg $(UV)
	$(UV) pip install --quiet --python $(DEMO) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | .venv/pyvenv.cfg $(UV)
	$(UV) pip install --quiet --python .venv --editable ".[all]" --group dev
	@touch $@

.venv/.installed-bench: .venv/.installed-dev | $(UV)
	$(UV) pip install --quiet --python .venv --editable ".[all]" --group dev --group bench
	@touch $@

# Vercel's AI SDK, which only the long suite needs. A lock file would record the registry.
$(NODE)/node_modules/.installed: $(NODE)/package.json | .venv/.installed-dev
	@sh scripts/install_programs.sh npm
	cd $(NODE) && npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@
