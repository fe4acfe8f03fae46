"""The faults of TLS, passwords and access lists are in tests/hardware/test_broker.py, beside their broker."""

from table_controller.table.config import load_config
from table_controller.table.doctor.broker import check_broker


def last_finding(url):
    return list(check_broker(load_config(None, {"broker.url": url})))[-1]


def test_a_plain_broker_then_the_same_one_stopped(mosquitto):
    assert last_finding(mosquitto.url).verdict == "ok"
    assert "does not speak TLS" in last_finding(mosquitto.url.replace("mqtt:", "mqtts:")).message
    mosquitto.stop()
    assert "cannot be reached" in last_finding(mosquitto.url).message
