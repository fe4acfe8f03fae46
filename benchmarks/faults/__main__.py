import argparse

from benchmarks.faults.run import Archive, run
from benchmarks.faults.tally import measure
from benchmarks.figures import show

parser = argparse.ArgumentParser(description="Seeded fault simulation.")
parser.add_argument("--runs", type=int, default=10_000)
parser.add_argument("--first-seed", type=int, default=0)
parser.add_argument("--replay", type=int, metavar="SEED", help="print one run in full")
options = parser.parse_args()
if options.replay is None:
    show(measure(options.runs, options.first_seed))
else:
    with Archive() as archive:
        report = run(options.replay, archive)
    print(report.story(), *report.violations, sep="\n")
