"""The table's end of a side camera. Like `vision.link`, it imports neither OpenCV nor the counter."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from table_controller.vision.layout import Layout
from table_controller.vision.link import Link
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.view import SideView
from table_controller.vision.sightings import Sighting

_BUFFER_MB = 100


class NotEnrolledError(Exception):
    """The message names the cause and the next step."""


@dataclass(frozen=True, slots=True)
class SideSetUp:
    """A side camera has been calibrated (`is_aimed`), or its chips have changed. Only a recording minds."""

    camera: str
    view: SideView | None
    chips: bytes
    is_aimed: bool


class SideLink(Link):
    """It, and what saves a file, raise LayoutError."""

    def __init__(
        self,
        source: str,
        layout: Layout,
        files: SideFiles,
        put: Callable[[Sighting | SideSetUp], None],
        ca_file: Path | None = None,
    ) -> None:
        super().__init__(source, layout, files.folder, put, _BUFFER_MB, ca_file, files.camera)
        self.files, self.view, self._put = files, files.view(), put

    def set_layout(self, layout: Layout) -> None:
        with self._writing:
            self.layout = layout
            self._calibrate(is_aimed=False)

    def save_view(self, view: SideView) -> None:
        self.files.save_view(view)
        self.view = view
        self._set_up(is_aimed=True)

    def save_chips(self, chips: bytes) -> None:
        self.files.save_chips(chips)
        self._set_up(is_aimed=False)

    def chips_with(self, amount: Decimal) -> bytes:
        """Its chips, were the stack that stands in view enrolled too. Raises NotEnrolledError."""
        return self._chips_after("enrol", amount)

    def chips_without(self, amount: Decimal) -> bytes:
        """Raises NotEnrolledError."""
        return self._chips_after("forget_chips", amount)

    def _chips_after(self, action: str, amount: Decimal) -> bytes:
        answer = self._ask({"do": action, "amount": str(amount)})
        if not answer or "error" in answer:
            raise NotEnrolledError(answer["error"] if answer else "The camera does not answer. Try again.")
        return base64.b64decode(answer["chips"])

    def _set_up(self, is_aimed: bool) -> None:
        self._put(SideSetUp(self.camera, self.view, self.files.chips(), is_aimed))
        self._calibrate(is_aimed)

    def _calibration(self) -> dict[str, Any]:
        return {"layout": self.layout.model_dump(), "view": self.view and self.view.model_dump()}
