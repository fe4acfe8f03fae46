"""Scores the chip counter on the labelled photographs of the reference material."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from table_controller.vision.chips import SURE, Box, ChipCounter, Stack
from table_controller.vision.chips.crops import overlaps
from table_controller.vision.chips.finding import scaled
from table_controller.vision.pictures import load_picture


@dataclass
class Answers:
    """Counts or values, against the truth."""

    asked: int = 0
    right: int = 0
    sure: int = 0
    sure_and_wrong: int = 0

    def add(self, is_right: bool, confidence: float) -> None:
        self.asked += 1
        self.right += is_right
        self.sure += confidence >= SURE
        self.sure_and_wrong += confidence >= SURE and not is_right

    def add_count(self, stack: Stack | None, count: int) -> None:
        self.add(stack is not None and stack.count == count, stack.confidence if stack else 0)

    def __str__(self) -> str:
        return f"{self.right} of {self.asked} exact; {self.sure} sure, of which {self.sure_and_wrong} wrong"


def stack_at(stacks: list[Stack], box: Box) -> Stack | None:
    """The stack that overlaps a labelled box most, as the reference scorer picks it."""
    shares = [float(overlaps(np.array(stack.box), np.array(box))) for stack in stacks]
    return stacks[int(np.argmax(shares))] if max(shares, default=0) > 0.3 else None


def score_photographs(counter: ChipCounter, shared: Path, every: int = 1, width_px: float = 0) -> Answers:
    """With `width_px`, a photograph is first shrunk until its narrowest labelled box is so wide."""
    folder, answers = shared / "chips" / "photos", Answers()
    for line in (folder / "labels.jsonl").read_text().splitlines()[::-every]:
        label = json.loads(line)
        picture = load_picture(folder / label["image"])
        narrowest = min(each["box"][2] - each["box"][0] for each in label["stacks"]) * picture.shape[1]
        picture = scaled(picture, min(1, width_px / narrowest) or 1)
        stacks = counter.find(picture)
        for each in label["stacks"]:
            box = tuple(np.multiply(each["box"], picture.shape[1::-1] * 2))
            answers.add_count(stack_at(stacks, box), each["count"])
    return answers
