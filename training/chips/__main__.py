"""Trains the chip counter from nothing, on drawn pictures. Run it again with the same folder to resume."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

FEWEST_SCENES = 32


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.chips", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the checkpoint and the .onnx files go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=105)
    parser.add_argument("--scenes", type=int, default=640, help="fresh scenes in each round")
    parser.add_argument("--stop-after", type=int, metavar="ROUND", help="write the weights so far, and stop")
    options = parser.parse_args()
    if options.scenes < FEWEST_SCENES or options.rounds < 1 or options.seed < 0:
        parser.error(f"give at least {FEWEST_SCENES} scenes and 1 round, and a seed of 0 or more")
    if find_spec("torch") is None:
        sys.exit("Training needs PyTorch. Install it with: pip install '.[training]'")
    from training.chips.run import train

    try:
        train(
            options.folder, options.seed, options.rounds, options.scenes, options.stop_after or options.rounds
        )
    except OSError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to resume from the last whole round.")
    print(f"Wrote {options.folder}/*.onnx. To ship them, copy them to table_controller/vision/chips/weights.")


if __name__ == "__main__":
    main()
