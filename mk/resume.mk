# make test-resume kills training runs at seeded moments and resumes them: see tests/resume.py.

RESUME_RUNS ?= 50

.PHONY: test-resume

test-resume: all
	@. tests/mpi.sh && PATH=$(abspath $(BIN)):$$PATH $(PYTHON) tests/resume.py $(RESUME_RUNS)
