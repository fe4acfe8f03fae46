"""Each test's archive is a copy of one that the migrations made."""

import shutil
from contextlib import closing

import pytest
from argon2 import PasswordHasher

from table_controller.floor.database import Database
from tests.floor.rig import Rig


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """Still Argon2id, without the slowness that is its purpose."""
    monkeypatch.setattr("table_controller.access.secrets._hasher", PasswordHasher(1, 8, 1))


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    Database(folder := tmp_path_factory.mktemp("migrated")).close()
    return folder


@pytest.fixture(scope="session")
def migrated_url(postgres, migrated_folder):
    Database(migrated_folder, url := postgres.new_database()).close()
    return url


@pytest.fixture
def floor_data(migrated_folder, tmp_path):
    return shutil.copytree(migrated_folder, tmp_path / "floor")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    if request.param != "postgresql":
        return None
    return request.getfixturevalue("postgres").new_database(request.getfixturevalue("migrated_url"))


@pytest.fixture
def database(database_url, floor_data):
    with closing(Database(floor_data, database_url)) as opened:
        yield opened


@pytest.fixture
def rig(database, tmp_path):
    with closing(Rig(database, tmp_path)) as made:
        yield made
