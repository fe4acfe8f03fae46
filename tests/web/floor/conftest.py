import time
from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient
from jinja2 import FileSystemBytecodeCache

from benchmarks.servers import free_port
from table_controller.bus.client import Broker
from table_controller.floor.calendar import Calendar
from table_controller.floor.players.jobs import Worker
from table_controller.floor.settings import FloorSettings
from table_controller.web.floor.site import FloorSite
from tests.floor.conftest import (  # noqa: F401 - fixtures
    database_url,
    floor_data,
    migrated_folder,
    migrated_url,
    quick_hashes,
)
from tests.floor.rig import Rig


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def new_site(compiled_templates, monkeypatch):
    monkeypatch.setattr(Worker, "do", lambda _, job, *given: job(*given))  # A new process takes seconds.

    def new_site(settings):
        made = FloorSite(settings, demo=True)
        made.desk.templates.env.bytecode_cache = compiled_templates
        return made

    return new_site


@pytest.fixture
def site(new_site, floor_data, database_url):  # noqa: F811
    """Not started: the rig fills its archive, and its pages are asked for in process."""
    broker, calendar = Broker("127.0.0.1", free_port()), Calendar.parse("Europe/Paris")
    made = new_site(FloorSettings(broker, floor_data, database=database_url, calendar=calendar))
    with closing(made.desk.database):
        yield made


@pytest.fixture
def rig(site, tmp_path):
    with closing(Rig(site.desk.database, tmp_path, time.time() - 1000)) as made:
        yield made


@pytest.fixture
def visitor(site):
    def signed_in_as(role):
        client = TestClient(site.app, base_url="http://127.0.0.1", follow_redirects=False)
        if role:
            signed_in = client.post(
                "/sign-in", data={"name": role, "password": site.desk.demo_passwords[role]}
            )
            assert signed_in.status_code == 303
        return client

    return signed_in_as


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def floor(running, new_site, mosquitto, floor_data):  # noqa: F811
    return running.enter_context(new_site(FloorSettings(Broker.from_url(mosquitto.url), floor_data, port=0)))


@pytest.fixture
def open_as(browser, floor, running):
    faults = []

    def open_page(role, path):
        page = running.enter_context(browser.new_context()).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: faults.append(line.text) if "Content Security" in line.text else None)
        page.add_init_script(
            "window.tones = 0; OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => tones++"
        )
        page.goto(floor.url + path)
        if role:
            page.get_by_role("button", name=f"Enter as {role}").click()
            page.wait_for_url(floor.url + path)
        return page

    yield open_page
    assert faults == []
