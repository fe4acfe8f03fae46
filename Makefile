PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo test check bench screenshots

demo: .venv/.synced
	$(BIN)/table-controller demo

test: .venv/.synced
	$(BIN)/pytest -n 2 --dist loadfile

check: .venv/.synced
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.synced
	$(BIN)/python -m benchmarks

screenshots: .venv/.synced
	$(BIN)/python -m docs.screenshots

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.13.15

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --compile-bytecode --python .tools/bin/python
	touch $@
