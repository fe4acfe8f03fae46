"""Runs one trained network."""

import math
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import POSE_COLUMNS, Floats, Image, Pyramid


class Network:
    def __init__(self, name: str, threads: int, weights: Path | None) -> None:
        model = ((weights or files(__package__) / "weights") / f"{name}.onnx").read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        # Spinning between pictures would take a core from the rest of the table.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, batch: Image) -> Floats:
        return np.asarray(self._session.run(None, {"pictures": np.ascontiguousarray(batch)})[0])


class Finder(Network):
    def find(self, pyramid: Pyramid, scale: float, least_score: float) -> tuple[Floats, Floats]:
        """The poses and scores of what it finds in the picture at this scale."""
        number = max(0, math.floor(-math.log2(scale) + 1e-6))
        picture, rest = pyramid.level(number), scale * 2**number
        if min(picture.shape[:2]) * rest < 2 * outputs.STRIDE:
            return np.empty((0, POSE_COLUMNS)), np.empty(0)
        if abs(rest - 1) > 1e-6:
            picture = cv2.resize(picture, None, fx=rest, fy=rest, interpolation=cv2.INTER_LINEAR)
        return outputs.proposals(self(picture[None])[0], least_score, scale)
