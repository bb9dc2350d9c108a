# make            build/myoscale and build/libmyoscale.so
# make demo       a beat of a small slab of full cells, with its report
# make test       the unit and end-to-end tests
# make validate   those, and the long checks, with NEON and AVX-512 emulated where they are lacking
# make sanitize   the quick tests, under AddressSanitizer and UndefinedBehaviorSanitizer
# make lint       formatting and static analysis; `make format` mends the formatting
# make docs       the tables of keys and parameters in docs/
# make clean
#
# Missing Debian packages are installed first, unless PACKAGES=no. MPI=no builds without MPI.
# CMAKE_FLAGS go to CMake.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

VENV := $(BUILD)/venv
SANITIZED := $(BUILD)/sanitize
INSTALL := $(if $(filter no,$(PACKAGES)),true,scripts/install-packages)
WITH_MPI := $(if $(filter no,$(MPI)),OFF,ON)
MPI_GROUP := $(if $(filter no,$(MPI)),,mpi)
C_FILES = $(shell find include src cli bench scripts tests -name '*.[ch]')
PYTHON_SOURCES = $(shell find . -name '*.py' -not -path './tests/*' -not -path './build*')

# $(call build,FOLDER,CMAKE OPTIONS). Ninja is used where there is one.
define build
	@[ -f $(1)/CMakeCache.txt ] || ! command -v ninja >/dev/null || export CMAKE_GENERATOR=Ninja; \
	    cmake -S . -B $(1) --log-level=WARNING -DMYO_MPI=$(WITH_MPI) $(2) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(1) --parallel $(JOBS)
endef

# $(call ctest,FOLDER,OPTIONS) and $(call pytest,FOLDER,OPTIONS)
ctest = cd $(1) && ctest --output-on-failure --no-tests=error $(2)
pytest = MYOSCALE=$(1)/myoscale $(VENV)/bin/pytest $(2)
SPREAD := --numprocesses 2 --dist loadfile

.PHONY: all demo test validate sanitize lint format docs clean test-build test-programs python-tools
.NOTPARALLEL:

all:
	@$(INSTALL) build $(MPI_GROUP)
	$(call build,$(BUILD))

demo: all
	$(BUILD)/myoscale run examples/slab.yaml

test: test-build
	$(call ctest,$(BUILD),--parallel $(JOBS) --label-exclude slow)
	$(call pytest,$(BUILD),$(SPREAD) -m 'not slow')

validate: test
	$(call ctest,$(BUILD),--verbose --label-regex slow)
	$(call pytest,$(BUILD),-m slow)
	@$(INSTALL) validate
	scripts/test-neon $(BUILD) test_dyad_tuned test_coupling test_gemm
	scripts/test-avx512 $(BUILD) test_gemm

# The thousand runs of test_dyad_sparks reach no code that the other tests do not.
sanitize: test-build
	$(call build,$(SANITIZED),-DMYO_TESTS=ON -DMYO_SANITIZE=ON \
	    -DMYO_KERNELS_LIBRARY=$(abspath $(BUILD))/libmyoscale_kernels.a)
	$(call ctest,$(SANITIZED),--parallel $(JOBS) --label-exclude slow -E test_dyad_sparks)
	$(call pytest,$(SANITIZED),$(SPREAD) -m 'not slow and not unsanitized')

lint: test-build
	@$(INSTALL) lint
	@clang-format --dry-run --Werror $(C_FILES) $(wildcard src/*/*.cl)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(if $(PYTHON_SOURCES),$(VENV)/bin/mypy $(PYTHON_SOURCES))
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -n 1 -P $(JOBS) \
	    clang-tidy -p $(BUILD) --quiet --extra-arg=-fno-caret-diagnostics

format:
	@$(INSTALL) lint
	@$(MAKE) -s python-tools
	@clang-format -i $(C_FILES) $(wildcard src/*/*.cl)
	$(VENV)/bin/ruff format

docs: all
	scripts/update-page docs/study.md $(BUILD)/study_keys
	scripts/update-page docs/sparks-keys.md $(BUILD)/study_keys sparks
	scripts/update-page docs/fdtd-keys.md $(BUILD)/study_keys fdtd
	scripts/update-page docs/markov-keys.md $(BUILD)/study_keys markov
	scripts/update-page docs/dyad-parameters.md $(BUILD)/myoscale models dyad

clean:
	rm -rf $(BUILD)

test-build:
	@$(INSTALL) build $(MPI_GROUP) test
	@$(MAKE) -s python-tools & tools=$$!; $(MAKE) test-programs; built=$$?; \
	    wait $$tools && exit $$built

test-programs:
	$(call build,$(BUILD),-DMYO_TESTS=ON)

# The copy of the list marks a complete installation of that list.
python-tools:
	@cmp -s tests/requirements.txt $(VENV)/requirements.txt || { \
	    echo "Installing the Python tools into $(VENV)" && python3 -m venv $(VENV) && \
	    $(VENV)/bin/pip install -q --no-compile --disable-pip-version-check -r tests/requirements.txt && \
	    cp tests/requirements.txt $(VENV); }
