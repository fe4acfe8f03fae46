import pytest

from table_controller.journal.reader import JournalReader
from table_controller.table.replay import replay
from tests.whole_table.rig import WholeTable


@pytest.fixture
def new_table(tmp_path):
    """Whatever a test does to a table, its journal must replay to the same results."""
    tables = []

    def start(folder=None, **settings):
        tables.append(WholeTable(folder or tmp_path / f"table-{len(tables)}", **settings))
        return tables[-1]

    yield start
    for table in tables:
        table.journal.close()
        with JournalReader(table.folder) as journal:
            assert [each for each in replay(journal) if each.difference] == []


@pytest.fixture
def table(new_table):
    return new_table()


@pytest.fixture
def trusting(new_table):
    """A house that has switched off the confirmation of rounds with no sign of trouble."""
    return new_table(confirm_every_round=False)
