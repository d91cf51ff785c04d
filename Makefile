# The everyday commands, over CMake and Ninja. On Debian each installs what it lacks.

WERROR ?= OFF
PREFIX ?= /usr/local
PYTHON ?= python3
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= jinja sql analysis python
WORK ?= build/bench
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

CONFIGURE = cmake -G Ninja --log-level=WARNING -DDOWNWIND_WERROR=$(WERROR)
C_FILES = $(shell find src tests fuzz -name '*.[ch]')
PYTHON_TOOLS = $(shell git ls-files '*.py' ':!tests' ':!examples')

# pip compiles nothing below, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: all drivers demo picture test test-programs fuzz bench format install clean configure-asan
.PHONY: lint lint-format lint-python lint-viewer lint-c lint-tools

all:
	@scripts/install-packages build
	$(CONFIGURE) -B build -DCMAKE_BUILD_TYPE=Release
	cmake --build build --target downwind

# What `review` needs for DuckDB and PostgreSQL, where build/downwind looks for it.
drivers:
	@scripts/install-packages python drivers
	$(PYTHON) -m venv build/drivers
	build/drivers/bin/pip install --quiet --disable-pip-version-check duckdb adbc-driver-postgresql

demo: all
	@examples/demo build/downwind

picture: all .venv/installed
	@scripts/install-packages picture
	examples/demo build/downwind --html build/change.html >/dev/null
	.venv/bin/python -m scripts.take_picture build/change.html docs/change.png

# Both runners run, whatever the first one finds.
test: test-programs .venv/installed build/actionlint
	@scripts/install-packages test
	@failed=0; \
	ctest --test-dir build/asan --output-on-failure --parallel 2 || failed=1; \
	DOWNWIND_BUILD=build/asan DOWNWIND_THREADS_BUILD=build/tsan \
		.venv/bin/pytest --quiet --numprocesses 2 --dist worksteal || failed=1; \
	exit $$failed

test-programs: configure-asan
	cmake --build build/asan
	$(CONFIGURE) -B build/tsan -DCMAKE_BUILD_TYPE=None -DDOWNWIND_SANITIZE=thread
	cmake --build build/tsan --target downwind

# An input that fails is saved in build/fuzzing, beside the corpus.
fuzz:
	@scripts/install-packages build fuzz python
	$(CONFIGURE) -B build/fuzzing -DCMAKE_C_COMPILER=clang -DDOWNWIND_FUZZ=ON \
		-DDOWNWIND_SANITIZE=address,undefined
	cmake --build build/fuzzing --target $(FUZZ_TARGETS:%=fuzz_%)
	$(PYTHON) fuzz/run.py build/fuzzing $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# bench/README.md explains the variables.
bench: all
	@scripts/install-packages python bench
	@$(PYTHON) -m bench --work $(WORK) --only '$(ONLY)' $(PROJECTS:%=--project %) $(BENCH_OPTIONS)

lint: lint-format lint-python lint-viewer lint-c

lint-format: lint-tools
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	.venv/bin/ruff format --check

lint-python: lint-tools
	.venv/bin/ruff check
	$(if $(PYTHON_TOOLS),.venv/bin/mypy $(PYTHON_TOOLS))

lint-viewer: viewer/node_modules/installed
	npm --prefix viewer run --silent lint

lint-c: lint-tools configure-asan
	@echo clang-tidy; echo $(filter %.c,$(C_FILES)) | \
		xargs -n 4 -P $(JOBS) clang-tidy --quiet --extra-arg=-fno-caret-diagnostics -p build/asan

lint-tools: .venv/installed
	@scripts/install-packages lint

format: lint-tools viewer/node_modules/installed
	@clang-format -i $(C_FILES)
	.venv/bin/ruff format
	npm --prefix viewer run --silent format

install: all
	cmake --install build --prefix $(PREFIX)

clean:
	rm -rf build

configure-asan:
	@scripts/install-packages build unit
	$(CONFIGURE) -B build/asan -DCMAKE_BUILD_TYPE=Debug -DDOWNWIND_TESTS=ON \
		-DDOWNWIND_SANITIZE=address,undefined

.venv/installed: tests/requirements.txt
	@scripts/install-packages python
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	touch $@

viewer/node_modules/installed: viewer/package-lock.json
	@command -v npm >/dev/null || scripts/install-packages node
	npm --prefix viewer ci --silent --ignore-scripts --no-audit --no-fund
	touch $@

# Debian has no package of it. Without it, the tests that lint workflows are skipped.
build/actionlint:
	@command -v actionlint >/dev/null || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge actionlint
