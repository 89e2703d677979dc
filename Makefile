.PHONY: test lint faults bench derivations

test:
	uv run pytest -n auto

lint:
	uv run ruff check
	uv run ruff format --check
	uv run mypy
	uv run lint-imports

# Plants each fault of tests/faults in a copy of the package. ONLY=word picks some.
faults:
	uv run python -m tests.faults.run $(ONLY)

# The two OpenBLAS settings slow the peers on some machines.
bench:
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE uv run --group bench python -m benchmarks $(AREA)

derivations:
	uv run python derivations/build.py
