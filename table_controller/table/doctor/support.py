"""The support file: what someone far away needs to see, with no password, PIN or card in it."""

import json
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from firmware_interface.port import find_ports
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding

_PACKAGES = ("table-controller", "pyserial", "paho-mqtt", "opencv-python-headless", "onnxruntime")
_SIGN_IN_IN_ADDRESS = re.compile(r"(?<=://)[^\s\"]*@")
# People paste the secret itself where its variable's name belongs, and an error quotes a refused value.
_QUOTED_SETTING = re.compile(r"(?<=_env names ).*?(?=, which is not set)|(?<= = ).*?(?= is not allowed)")
_HIDDEN = "**********"


def without_secrets(message: str) -> str:
    return _SIGN_IN_IN_ADDRESS.sub(f"{_HIDDEN}@", _QUOTED_SETTING.sub(_HIDDEN, message))


def support_text(config: TableConfig | None, findings: Sequence[Finding]) -> str:
    """JSON. The configuration's secret settings mask themselves; no file that it names is read."""
    hidden: Any = {
        "broker": {"password_env"},
        "camera": {"source_env"},
        "side_cameras": {"__all__": {"source_env"}},
    }
    report = {
        "version": 1,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "system": platform.platform(),
        "python": platform.python_version(),
        "packages": {name: version(name) for name in _PACKAGES},
        "serial_ports": find_ports(),
        "configuration": config.model_dump(mode="json", exclude=hidden) if config else None,
        "findings": [asdict(finding) | {"message": without_secrets(finding.message)} for finding in findings],
    }
    return _SIGN_IN_IN_ADDRESS.sub(f"{_HIDDEN}@", json.dumps(report, indent=2)) + "\n"
