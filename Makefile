PYTHON ?= python3
# For `make lite`. conda and mamba do as well.
CONDA ?= micromamba
# Older Paddle releases that the slow tests run against, each in an environment of its own.
RELEASES := 3.0.0 2.6.2
BENCHMARKS ?= speed
# PyPI's PyTorch brings gigabytes of CUDA. To get that one, set this to nothing.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := .venv/bin
PACKAGES := strategies fuzzer storage workers opfuzz
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-slow test-all test-gpu test-image lint benchmark lite releases lowest

run: .venv/installed
	$(BIN)/opfuzz run $(ARGS)

test: .venv/installed
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/installed releases lowest
	$(PYTEST) -m slow $(ARGS)

test-all: .venv/installed releases lowest
	$(PYTEST) $(ARGS)

test-gpu: .venv/installed
	nvidia-smi --list-gpus
	$(BIN)/pytest tests/fuzzer/execution/test_hardware.py $(ARGS)

test-image: .venv/installed
	deploy/build-image $(ARGS)
	TESTED_IMAGE=localhost/opfuzz $(BIN)/pytest tests/test_deployment.py

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(foreach name,$(BENCHMARKS),$(BIN)/python -m benchmarks.$(name) $(ARGS) &&) true

lite: .venv-lite/installed

releases: $(RELEASES:%=.venv-paddle-%/installed)

lowest: .venv-lowest/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	$(BIN)/pip install --quiet --retries 0 --timeout 10 --no-deps --constraint constraints.txt --index-url $(TORCH_INDEX) torch \
		|| echo "PyTorch's CPU build cannot be had, so it comes from PyPI."
endif
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q $(PACKAGES)
	touch $@

# Each dependency at the lowest version that pyproject.toml allows. It borrows the frameworks from .venv, since the lowest
# Paddle is among the RELEASES, and an old PyTorch brings gigabytes of CUDA.
.venv-lowest/installed: .venv/installed
	$(PYTHON) -m venv --clear $(@D)
	sed -nE '/"(torch|paddlepaddle)>/d; s/^    "([^>"]+)>=([0-9.]+).*/\1==\2/p' pyproject.toml > $(@D)/lowest.txt
	$(@D)/bin/pip install --quiet --no-compile --requirement $(@D)/lowest.txt
	echo $(CURDIR) $(CURDIR)/.venv/lib/python*/site-packages | tr ' ' '\n' > $$(echo $(@D)/lib/python*/site-packages)/borrowed.pth
	touch $@

# Paddle 2 was built for NumPy 1.
.venv-paddle-%/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet paddlepaddle==$* setuptools==80.9.0 numpy==$(if $(filter 2.%,$*),1.26.4,2.4.6)
	touch $@

# Paddle-Lite's wheels end at Python 3.10, and it reads the models of Paddle 2.
.venv-lite/installed:
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/$(@D) --override-channels --channel conda-forge python=3.10 pip
	$(@D)/bin/pip install --quiet paddlelite==2.13rc0 paddlepaddle==2.6.2 numpy==1.26.4 setuptools==80.9.0
	touch $@
