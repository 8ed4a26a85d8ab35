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
DATA ?= ../shared/data
VIDEO ?= $(wildcard $(DATA)/flights/lawn.mp4)

.PHONY: demo test test-all lint sim bench model bundle figures evidence page install install-all lock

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

# `make --jobs 2 model TRAINED=FOLDER GROUND=FOLDER` ships what `train` wrote. GROUND has a folder
# for each empty site. `make figures` resumes after the calibration, and repeats no finished step.
model: bundle
	$(MAKE) figures

BUNDLE := drone_autonomy/models/default
WORK := out/model
RESULTS := benchmarks/figures/results
RULES := drone_autonomy/core/rules/requirements.ears
TRAINING_SITES ?= boruszyn caliterra garfield lewis
CALIBRATION_SITES ?= decatur
MEASURING_SITES ?= seneca brighton
RENDERED ?= 24
CLIPS ?= $(DATA)/flights/swimmer.mp4 $(DATA)/flights/lawn.mp4
sites = $(foreach site,$(2),$(1) $(or $(GROUND),$(error set GROUND to the empty sites))/$(site))
ONE_THREAD := OMP_NUM_THREADS=1 $(BIN)/python -m
FLIGHTS := --cache $(WORK)/flights --set detector.threads=1

# The shipped bundle is replaced only by one that is whole. The taggers read the encoder alone.
bundle: | install
	test -f "$(TRAINED)/weights.safetensors" # TRAINED is the folder that `train` wrote
	rm -rf $(WORK)/default && mkdir -p $(WORK)/default
	cp "$(TRAINED)"/*.onnx "$(TRAINED)"/*.json "$(TRAINED)"/*.safetensors $(WORK)/default
	$(BIN)/drone-autonomy calibrate $(WORK)/default --backgrounds $(DATA)/backgrounds \
		--train $(DATA)/people/train.json --val $(DATA)/people/val.json \
		$(call sites,--empty-ground,$(TRAINING_SITES)) \
		$(call sites,--val-empty-ground,$(CALIBRATION_SITES)) $(CALIBRATE)
	rm -rf $(WORK)/previous $(WORK)/flights
	mv $(BUNDLE) $(WORK)/previous && mv $(WORK)/default $(BUNDLE)
	cmp -s $(WORK)/previous/encoder.onnx $(BUNDLE)/encoder.onnx || $(BIN)/python -m \
		drone_autonomy.lab.fitting.scene_taggers $(DATA)/people/train.json $(DATA)/backgrounds

EVIDENCE := $(addprefix $(WORK)/,int8.json tune.json float16.json)
BENCHMARKS := $(addprefix $(WORK)/,policies.json video.json search_map.json palettes.json)
$(EVIDENCE) $(BENCHMARKS): $(BUNDLE)/card.json | install
$(WORK)/tune.json $(WORK)/policies.json: $(RULES)

figures: $(EVIDENCE) $(BENCHMARKS)
	$(MAKE) page
	$(BIN)/drone-autonomy safety-case --out $(WORK) --overwrite

evidence: $(EVIDENCE)
	$(MAKE) page

page: | install
	mkdir -p $(WORK) && $(BIN)/python -m benchmarks.figures.page > $(WORK)/figures.md
	mv $(WORK)/figures.md docs/

# A CPU is slow in float16, so that precision is shown fewer spoiled pictures and no empty ground.
SHOWN_int8 = --spoil 3 $(call sites,--empty-ground,$(MEASURING_SITES))
SHOWN_float16 = --spoil 1
$(WORK)/int8.json $(WORK)/float16.json: $(WORK)/%.json:
	rm -rf $(WORK)/$*
	$(ONE_THREAD) drone_autonomy evaluate $(DATA)/people/test.json --renders 60 $(SHOWN_$*) \
		--set detector.precision=$* --out $(WORK)/$*
	cp $(WORK)/$*/evidence.json drone_autonomy/lab/safety/shipped/$*.json
	cp $(WORK)/$*/scores.json $(RESULTS)/$*.json
	cp $(WORK)/$*/scores.json $@

# `--keep` measures the default thresholds. Real ground chose them, and renders must not move them.
$(WORK)/tune.json:
	$(ONE_THREAD) drone_autonomy tune --keep --rendered $(RENDERED) $(FLIGHTS) --overwrite \
		--wrong-tracks 100 --interruptions 600 --alerts 2000 --out $(WORK)/tune
	cp $(WORK)/tune/trade-off.png docs/images/
	cp $(WORK)/tune/tune.json drone_autonomy/lab/tuning/defaults.json
	cp $(WORK)/tune/tune.json $@

RUN_policies = lab.policies $(CLIPS) --rendered $(RENDERED) $(FLIGHTS)
RUN_video = core.uncertainty $(DATA) video
RUN_search_map = ground.search_map $(DATA)/people/test.json
RUN_palettes = lab.palettes $(DATA)/people/test.json
$(BENCHMARKS): $(WORK)/%.json:
	$(ONE_THREAD) benchmarks.$(RUN_$*)
	cp $@ $(RESULTS)/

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
# It follows the messages, whose two builds would wait on one lock until it timed out.
$(AIRCRAFT): setup.py $(wildcard msgs/*.* msgs/*/*.msg msgs/*/*.srv) | $(MEDIAMTX) .venv/.messages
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
