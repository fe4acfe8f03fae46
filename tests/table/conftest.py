import pytest

from tests.table.bench import Bench


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path / "data")
    yield bench
    bench.journal.close()
