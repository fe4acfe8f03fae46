"""Trains the card reader from synthetic pictures: `python -m training --help`."""

# Imported first, because it turns ONNX Runtime's telemetry off.
import table_controller.vision.reader  # noqa: F401
