from contextlib import closing

import pytest

from benchmarks.postgres import Postgres
from table_controller.floor.database import Database
from tests.floor.rig import Rig


@pytest.fixture(scope="session")
def postgres():
    if Postgres.programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres(durable=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture
def database(database_url, tmp_path):
    with closing(Database(tmp_path / "floor", database_url)) as opened:
        yield opened


@pytest.fixture
def rig(database, tmp_path):
    with closing(Rig(database, tmp_path)) as made:
        yield made
