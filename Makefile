# Each target sets up all that it needs, in .venv and .tools. It takes Python 3.11 or later, on Linux or macOS.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

.PHONY: demo test test-detectron2 lint install-check lowest-check s3-server

demo: $(VENV)/.installed
	$(BIN)/formnlu demo

test: $(VENV)/.installed-dev s3-server
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(PYTEST_ARGS)

# The paper's layout models, in an environment of their own: detectron2 comes from conda-forge, with its own torch.
test-detectron2: .detectron2/.installed
	.detectron2/bin/python -m pytest tests/research/paper/with_detectron2.py $(PYTEST_ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check: $(BIN)/uv
	PATH="$(abspath $(BIN)):$$PATH" bash .ci/install-check

lowest-check: $(BIN)/uv s3-server
	PATH="$(abspath $(BIN)):$$PATH" bash .ci/lowest-check

# MinIO, from conda-forge. Without it the S3 tests are skipped.
s3-server:
	@if [ -x .tools/bin/minio ] || command -v minio >/dev/null; then :; \
	elif command -v micromamba >/dev/null; then micromamba create --quiet --yes --prefix "$(CURDIR)/.tools" -c conda-forge minio-server; \
	else echo "micromamba was not found, so there is no S3 server to test against."; fi

.detectron2/.installed: infra/detectron2.yml pyproject.toml | $(BIN)/uv
	micromamba create --quiet --yes --prefix "$(CURDIR)/.detectron2" --file infra/detectron2.yml
	$(BIN)/uv pip install --quiet --python .detectron2/bin/python --editable ".[paper]" pytest
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

$(VENV)/.installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

# torch goes first and through pip, which takes a local CPU build where one is configured.
$(VENV)/.installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/pip install --quiet --no-compile torch==2.13.0
	$(INSTALL) --editable ".[dev,paper,ray,train]"
	touch $@ $(VENV)/.installed
