"""Reads face-up cards from pictures: finds corner indices, names them, and merges them into cards."""

from table_controller.vision.reader.findings import Index, ReadCard
from table_controller.vision.reader.merge import merge_indices
from table_controller.vision.reader.reader import CardReader

__all__ = ["CardReader", "Index", "ReadCard", "merge_indices"]
