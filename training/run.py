"""Runs the rounds, with a checkpoint after each, and writes the weights."""

from dataclasses import asdict
from pathlib import Path

import cv2
import torch
from rich.progress import Progress

from training.export import export
from training.learner import Learner
from training.lessons import Plan, Round
from training.networks import NETWORKS
from training.sources import Artwork, SourceError


def train(plan: Plan, artwork: Artwork, folder: Path, stop_after: int) -> None:
    # One thread keeps the arithmetic in one order, so that a seed gives the same weights again.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(plan.seed)
    learners = {name: Learner(network()) for name, network in NETWORKS.items()}
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    done = _resume(checkpoint, plan, learners) if checkpoint.exists() else 0
    with Progress() as progress:
        bar = progress.add_task("Training", total=plan.rounds, completed=done)
        for number in range(done, min(plan.rounds, stop_after)):
            losses = Round(plan, number, artwork, learners).teach()
            states = {name: learner.state() for name, learner in learners.items()}
            torch.save({"plan": asdict(plan), "done": number + 1, **states}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            report = ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())
            progress.console.print(f"Round {number + 1} of {plan.rounds}. Losses: {report}")
            progress.advance(bar)
    export({name: learner.average for name, learner in learners.items()}, artwork, folder)


def _resume(checkpoint: Path, plan: Plan, learners: dict[str, Learner]) -> int:
    saved = torch.load(checkpoint)
    if saved["plan"]["seed"] != plan.seed:
        raise SourceError(
            f"{checkpoint} has seed {saved['plan']['seed']}. Give that seed, or another folder."
        )
    for name, learner in learners.items():
        learner.restore(saved[name])
    return int(saved["done"])
