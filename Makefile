PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
STUDIES := ibs pairings hibs fast-ecdsa
FOR_TESTS := .build/arm/armhf .build/arm/arm64 .build/python/3.11 .build/python/3.14
NATIVE = $(shell find targets tests benchmarks examples harness \
           -name '*.c' -o -name '*.h' -o -name '*.cpp' -o -name '*.hpp')

.PHONY: setup demo test lint format reports benchmarks constraints test-setup
.NOTPARALLEL:

setup:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh scripts/packages-run.txt
	@$(MAKE) --no-print-directory .venv/run.stamp
	@$(BIN)/python -m compileall -q harness analysis

test-setup: setup
	@sh scripts/system-packages.sh scripts/packages-test.txt
	@$(MAKE) --no-print-directory .venv/test.stamp $(FOR_TESTS)

.venv/run.stamp: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) -e .
	@touch $@

.venv/test.stamp: .venv/run.stamp
	$(PIP) -e '.[dev]'
	@touch $@

.build/arm/%:
	sh scripts/arm-libraries.sh $* $@

.build/python/%: | .venv/test.stamp
	sh scripts/python.sh $* $(abspath $@)

demo: setup
	$(BIN)/wattbench run ibs --quick

# Many tests wait on a clock, so there are more workers than a small machine has cores.
test: lint
	$(BIN)/pytest -n 4 --dist loadgroup --no-loadscope-reorder

lint: test-setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@clang-format --dry-run --Werror $(NATIVE) && echo clang-format: clean
	$(BIN)/mypy

format: test-setup
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	@clang-format -i $(NATIVE)

reports: setup
	for study in $(STUDIES); do $(BIN)/wattbench report reports/$$study --spec $$study || exit; done

benchmarks: test-setup
	$(BIN)/python -m benchmarks

constraints: test-setup
	$(BIN)/uv pip compile --quiet --universal --all-extras --no-header --no-annotate \
	  pyproject.toml -o constraints.txt
