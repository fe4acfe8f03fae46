"""What `--camera` names, and how to speak of it without giving its password away."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

_STREAM = re.compile(r"(rtsps?|https?)://(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"[\w.\-]+(:\d+)?|\[[0-9a-fA-F:]+\](:\d+)?")
_ADVICE = {
    "usb": "Check its cable, and that no other program is using it.",
    "stream": "Check its power and network, and the address, user and password.",
    "file": "Check that it is a video, such as an MP4.",
}
_ESCAPES = "In a password, write # as %23, / as %2F, ? as %3F and % as %25."


class CameraError(Exception):
    """The message names the cause and the next step, and holds no password."""


@dataclass(frozen=True)
class Source:
    kind: Literal["usb", "stream", "file"]
    address: str = field(repr=False)
    name: str

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.strip()
        if stream := _STREAM.fullmatch(text):
            scheme, rest = stream[1].lower(), stream[2]
            # Cameras take passwords before the host, in the path and in the query, so only the host is named.
            host = _HOST.fullmatch(re.split(r"[/?#]", rest, maxsplit=1)[0].rpartition("@")[2])
            in_doubt = "@" in re.sub(r"^[^/?#]*", "", rest)
            name = f"{scheme}://{host[0] if host and not in_doubt else '...'}"
            return cls("stream", f"{scheme}://{rest}", name)
        if "://" in text or not text or "\0" in text:
            raise CameraError(
                "A camera is a USB number such as 0, a device such as /dev/video0, "
                "an rtsp:// or http:// address, or a video file. Give one of those."
            )
        if re.fullmatch(r"[0-9]{1,3}", text) or text.startswith(("/dev/video", "/dev/v4l/")):
            return cls("usb", text, text)
        # FFmpeg would take the start of a relative name such as "12:30.mp4" for a protocol.
        return cls("file", str(Path(text).absolute()), text)

    @property
    def advice(self) -> str:
        if self.kind == "stream" and re.search(r"://[^/?#]*:[^/?#]*[/?#].*@", self.address, re.DOTALL):
            return f"{_ESCAPES} {_ADVICE[self.kind]}"
        return _ADVICE[self.kind]

    def check_present(self) -> None:
        """Says what OpenCV's bare refusal would not."""
        if self.kind == "stream" or self.address.isdigit():
            return
        if not os.access(self.address, os.F_OK):
            raise CameraError(f"There is no camera or film at {self.name}. Check the name and the cable.")
        if not os.access(self.address, os.R_OK):
            advice = "Add this user to the video group." if self.kind == "usb" else "Check who owns it."
            raise CameraError(f"This user may not read {self.name}. {advice}")
