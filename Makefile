# `make demo` and `make test` need only Python 3.10 or later, make and a C++ compiler.

PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)
CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
INSTALL := $(UV) pip install --quiet --compile-bytecode --python .venv --constraints requirements.lock
GAZEBO := .tools/gazebo/bin/gz
MEDIAMTX := .tools/mediamtx/bin/mediamtx
AIRCRAFT := .tools/aircraft/.installed
PEERS := .tools/peers/.installed
EVALUATE := $(BIN)/drone-autonomy evaluate ../shared/data/people/test.json --renders 60
VIDEO ?= $(wildcard ../shared/data/flights/lawn.mp4)

.PHONY: demo test test-all lint sim bench evidence install install-all lock

demo: install
	$(BIN)/drone-autonomy demo

test: install
	$(BIN)/pytest -m "not heavy"

# The tests that need torch, Gazebo or a browser come after the others.
test-all: test install-all
	$(BIN)/pytest -m heavy

lint: install .venv/.heavy
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

sim: install $(GAZEBO)
	$(BIN)/drone-autonomy sim --gazebo .tools/gazebo

bench: install $(PEERS)
	$(BIN)/python -m benchmarks.core.speed --peers .tools/peers/bin/python $(VIDEO)

# What the safety case knows of the shipped bundle. A CPU is slow in float16, so it spoils fewer.
evidence: install
	rm -rf out/evidence
	$(EVALUATE) --spoil 3 --set detector.precision=int8 --out out/evidence/int8
	$(EVALUATE) --spoil 1 --set detector.precision=float16 --out out/evidence/float16
	for each in int8 float16; do \
		cp out/evidence/$$each/evidence.json drone_autonomy/lab/safety/shipped/$$each.json; done
	$(BIN)/drone-autonomy tune --keep --rendered 24 --wrong-tracks 100 --interruptions 600 \
		--alerts 2000 --out out/evidence/tune
	cp out/evidence/tune/tune.json drone_autonomy/lab/tuning/defaults.json
	cp out/evidence/tune/trade-off.png docs/images/

install: .venv/.installed .venv/.messages

install-all: install .venv/.heavy $(GAZEBO) $(MEDIAMTX) $(AIRCRAFT)

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.10 --all-extras --no-header \
		--no-annotate --output-file requirements.lock setup.py

.tools/uv/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools/uv uv

$(BIN)/python: | $(UV)
	$(UV) venv --quiet --python $(PYTHON) .venv

.venv/.installed: setup.py requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[ros,evaluate,test]'
	@touch $@

.venv/.messages: $(wildcard msgs/*.* msgs/*/*.msg msgs/*/*.srv) | .venv/.installed
	$(INSTALL) ./msgs
	@touch $@

.venv/.heavy: .venv/.installed | .venv/.messages
	$(INSTALL) --editable '.[train,browser]'
	@touch $@

$(GAZEBO):
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba first))
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.tools/gazebo --override-channels \
		--channel conda-forge python=3.11 gz-sim=10.1 gz-transport-python gz-msgs-python

# A real server for the tests of live streams. It follows Gazebo, as the two would share a lock.
$(MEDIAMTX): | $(GAZEBO)
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.tools/mediamtx --override-channels \
		--channel conda-forge mediamtx=1.17

# JetPack 6's Python, NumPy and setuptools, with only the libraries that an aircraft installs.
$(AIRCRAFT): setup.py $(wildcard msgs/*.* msgs/*/*.msg msgs/*/*.srv) | $(MEDIAMTX) $(UV)
	test -d $(@D) || $(CONDA) create --quiet --yes --prefix $(CURDIR)/$(@D) --override-channels \
		--channel conda-forge python=3.10
	DRONE_AUTONOMY_ONBOARD=1 $(UV) pip install --quiet --python $(@D)/bin/python \
		--requirements setup.py --extra ros ./msgs colcon-ros \
		'numpy<2' 'onnxruntime==1.21.*' setuptools==59.6.0
	@touch $@

# Ultralytics is under the AGPL, so the peers stay in an environment of their own.
$(PEERS): benchmarks/core/peers.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .tools/peers
	$(UV) pip install --quiet --python .tools/peers --requirements $<
	@touch $@
