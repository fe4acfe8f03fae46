"""Fixtures for the real things that tests run on. Each skips without its thing; in CI a skip fails."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.servers import Mosquitto

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Each of these is a page or a process that Chromium would start for every test, at about a second in all.
UNUSED_FEATURES = [
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "InitialWebUI",
    "SpareRendererForSitePerProcess",
]
# The flag replaces Playwright's own, so this repeats what matters of that.
UNUSED_FEATURES += ["HttpsUpgrades", "MediaRouter", "OptimizationHints", "PaintHolding"]
UNUSED_FEATURES += ["AimEnabled", "LensOverlay", "NetworkTimeServiceQuerying", "PreconnectToSearch"]


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "cards").is_dir():
        pytest.skip("the reference material is not in ../shared")
    return folder


@pytest.fixture
def mosquitto(tmp_path):
    if Mosquitto.program() is None:
        pytest.skip("Mosquitto is not installed")
    with Mosquitto(tmp_path / "mosquitto") as broker:
        yield broker


@pytest.fixture(scope="session")
def postgres():
    from benchmarks.postgres import Postgres

    if Postgres.programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres(durable=False) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", f"--disable-features={','.join(UNUSED_FEATURES)}"]
        chromium = playwright.chromium.launch(executable_path=program, args=flags)
        yield chromium
        chromium.close()
