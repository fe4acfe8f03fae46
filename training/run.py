"""Runs each course's rounds, with a checkpoint after each, and writes the weights."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
import torch
from rich.progress import Progress
from torch import nn

from table_controller.vision.reader.crops import Floats
from training import export, networks
from training.back_lessons import BackRound
from training.learner import Learner
from training.lessons import IndexRound, Plan, Round
from training.sources import Artwork, SourceError
from training.start import start_from

# Trained weights are shaken less than random ones.
STARTED_PACE = 0.35


@dataclass(frozen=True)
class Course:
    """Networks that learn together. Courses share nothing, so each can be trained again by itself."""

    networks: dict[str, Callable[[], nn.Sequential]]
    round: type[Round]
    most_rounds: float
    samples: Callable[[Artwork], dict[str, list[Floats]]]


COURSES = {
    "faces": Course(networks.FACE_NETWORKS, IndexRound, math.inf, export.face_samples),
    "backs": Course(networks.BACK_NETWORKS, BackRound, 20, export.back_samples),
}


def train(name: str, plan: Plan, artwork: Artwork, folder: Path, stop_after: int, start: Path | None) -> None:
    course = COURSES[name]
    plan = replace(plan, rounds=int(min(plan.rounds, course.most_rounds)))
    # One thread keeps the arithmetic in one order, so that a seed gives the same weights again.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(plan.seed)
    made, samples = {each: make() for each, make in course.networks.items()}, course.samples(artwork)
    # A network that the earlier run did not have starts from nothing.
    started = [each for each in made if start and (start / f"{each}.onnx").exists()]
    for each in started:
        start_from(Path(start or "", f"{each}.onnx"), made[each], samples[each])
    learners = {each: Learner(made[each], STARTED_PACE if each in started else 1) for each in made}
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / f"{name}.pt"
    done = _resume(checkpoint, plan, learners) if checkpoint.exists() else 0
    with Progress() as progress:
        bar = progress.add_task(f"Training on {name}", total=plan.rounds, completed=done)
        for number in range(done, min(plan.rounds, stop_after)):
            losses = course.round(plan, number, course.round.draw(plan, number, artwork), learners).teach()
            states = {each: learner.state() for each, learner in learners.items()}
            torch.save({"plan": asdict(plan), "done": number + 1, **states}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            report = ", ".join(f"{each} {loss:.3f}" for each, loss in losses.items())
            progress.console.print(f"Round {number + 1} of {plan.rounds}. Losses: {report}")
            progress.advance(bar)
    for each, learner in learners.items():
        export.export(learner.average, samples[each], folder / f"{each}.onnx", each.endswith("finder"))


def _resume(checkpoint: Path, plan: Plan, learners: dict[str, Learner]) -> int:
    saved = torch.load(checkpoint)
    if saved["plan"]["seed"] != plan.seed:
        raise SourceError(
            f"{checkpoint} has seed {saved['plan']['seed']}. Give that seed, or another folder."
        )
    for name, learner in learners.items():
        learner.restore(saved[name])
    return int(saved["done"])
