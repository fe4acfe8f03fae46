"""Remembers where a camera pointed. One knocked while the table was off must not pass for calibrated."""

import contextlib
import hashlib
import zipfile
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from table_controller.vision.tracking.aim import Aim


class KeptAim:
    """An aim holds for one camera and one `view`. A film has no `camera_name`, and nothing is kept of it."""

    def __init__(self, path: Path, camera_name: str | None) -> None:
        self._path, self._camera_name = path, camera_name
        self._aim: Aim | None = None

    def load(self, view: BaseModel) -> Aim | None:
        with (
            contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
            np.load(self._path) as saved,
        ):
            if saved["key"] == self._key(view):
                self._aim = Aim(saved["reference"], saved["usable"])
                return self._aim
        return None

    def keep(self, aim: Aim | None, view: BaseModel) -> None:
        if aim is not self._aim and self._camera_name and aim and aim.has_landmarks:
            draft = self._path.with_suffix(".new.npz")
            with contextlib.suppress(OSError):
                np.savez(draft, key=self._key(view), reference=aim.reference, usable=aim.usable)
                draft.replace(self._path)
        self._aim = aim

    def drop(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()

    def _key(self, view: BaseModel) -> str:
        named = f"{self._camera_name} {view.model_dump_json(exclude_defaults=True)}"
        return hashlib.sha256(named.encode()).hexdigest()
