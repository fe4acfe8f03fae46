import time
from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient

from benchmarks.servers import free_port
from table_controller.bus.client import Broker
from table_controller.floor.calendar import Calendar
from table_controller.floor.players.jobs import Worker
from table_controller.floor.settings import FloorSettings
from table_controller.web.floor.site import FloorSite
from tests.floor.conftest import database_url, postgres  # noqa: F401 - fixtures
from tests.floor.rig import Rig


@pytest.fixture
def site(tmp_path, database_url, monkeypatch):  # noqa: F811
    """Not started: the rig fills its archive, and its pages are asked for in process."""
    monkeypatch.setattr(Worker, "do", lambda _, job, *given: job(*given))  # A new process takes seconds.
    broker = Broker("127.0.0.1", free_port())
    settings = FloorSettings(
        broker, tmp_path / "floor", database=database_url, calendar=Calendar.parse("Europe/Paris")
    )
    made = FloorSite(settings, demo=True)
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
def floor(running, mosquitto, tmp_path):
    settings = FloorSettings(Broker.from_url(mosquitto.url), tmp_path / "floor", port=0)
    return running.enter_context(FloorSite(settings, demo=True))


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
