"""Names for OpenCV's arrays, and the two ways in which frames are made smaller."""

from typing import Any

import cv2
from numpy.typing import NDArray

Frame = NDArray[Any]  # rows x columns x BGR bytes
Array = NDArray[Any]

_MAX_JPEG_SIDES_PX = (1920, 1080)
_JPEG_QUALITY = 80


def shrink(frame: Frame, size: tuple[int, int]) -> Frame:
    """Averages four samples a pixel, twice over: nearly as smooth as INTER_AREA, and far quicker."""
    if frame.shape[1] > 2 * size[0]:
        frame = cv2.resize(frame, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR)


def to_jpeg(frame: Frame, quality: int = _JPEG_QUALITY) -> bytes:
    """At most 1080p, whichever way up the camera is."""
    height, width = frame.shape[:2]
    scale = min(_MAX_JPEG_SIDES_PX[0] / max(width, height), _MAX_JPEG_SIDES_PX[1] / min(width, height))
    if scale < 1:
        frame = shrink(frame, (round(width * scale), round(height * scale)))
    return cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
