"""Trains the card reader from nothing. Run it again with the same folder to resume."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from training.sources import Artwork, SourceError

FEWEST_SCENES = 12
COURSES = ("faces", "backs")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the checkpoints and the .onnx files go")
    parser.add_argument("--artwork", type=Path, help="court figures and backs; without it, doodles stand in")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--scenes", type=int, default=600, help="fresh scenes in each round")
    parser.add_argument("--stop-after", type=int, metavar="ROUND", help="write the weights so far, and stop")
    parser.add_argument("--only", choices=COURSES, help="train the networks for faces, or those for backs")
    parser.add_argument("--start", type=Path, metavar="FOLDER", help="begin from the .onnx files there")
    options = parser.parse_args()
    if options.scenes < FEWEST_SCENES or options.rounds < 1 or options.seed < 0:
        parser.error(f"give at least {FEWEST_SCENES} scenes and 1 round, and a seed of 0 or more")
    if options.start and not any(options.start.glob("*.onnx")):
        parser.error(f"{options.start} holds no .onnx files to start from")
    if find_spec("torch") is None:
        sys.exit("Training needs PyTorch. Install it with: pip install '.[training]'")
    from training.lessons import Plan
    from training.run import train

    plan = Plan(options.seed, options.rounds, options.scenes)
    try:
        artwork = Artwork(options.artwork)
        for course in [options.only] if options.only else COURSES:
            train(course, plan, artwork, options.folder, options.stop_after or plan.rounds, options.start)
    except (SourceError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to resume from the last whole round.")
    print(
        f"Wrote {options.folder}/*.onnx. To ship them, copy them to table_controller/vision/reader/weights."
    )


if __name__ == "__main__":
    main()
