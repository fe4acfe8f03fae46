"""Reads cards from pictures: finds corner indices, names them and merges them into cards, and finds backs."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from table_controller.vision.reader.findings import Back, Index, ReadCard
from table_controller.vision.reader.merge import merge_indices
from table_controller.vision.reader.reader import SMALLEST_INDEX_PX, CardReader, handedness

__all__ = ["SMALLEST_INDEX_PX", "Back", "CardReader", "Index", "ReadCard", "handedness", "merge_indices"]
