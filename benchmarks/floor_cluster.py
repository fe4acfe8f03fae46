"""Two floors on one PostgreSQL, behind a three-node NATS cluster's MQTT listeners, all on loopback.

The tables use one node and each floor another. In mid-run one floor is killed, and then its node.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.figures import Figure, show
from benchmarks.floor import is_complete
from benchmarks.floor_process import FloorProcess
from benchmarks.floor_tables import Tables, record
from benchmarks.postgres import Postgres
from benchmarks.servers import free_port, listening, wait_for
from table_controller.bus.client import Broker

NODES = 3
_NODE = """
server_name: node{number}
listen: 127.0.0.1:-1
max_payload: 8MB
jetstream {{ store_dir: "{folder}" }}
cluster {{ name: casino, listen: "127.0.0.1:{route}", routes: [{routes}] }}
mqtt {{ listen: "127.0.0.1:{mqtt}" }}
"""


def measure(size: int = 20, seconds: float = 10) -> list[Figure]:
    what = f"Two floors, {size} simulated tables, a {NODES}-node NATS cluster and PostgreSQL"
    program = shutil.which("nats-server", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
    if program is None:
        return [Figure(what, "not run: nats-server is not installed")]
    recording = record(rounds=24, mistake_every=2)
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        url = running.enter_context(Postgres()).new_database()
        routes, ports = ([free_port() for _ in range(NODES)] for _ in range(2))
        nodes = [running.enter_context(_node(program, folder, n, routes, ports[n])) for n in range(NODES)]
        for node in nodes:
            running.callback(node.kill)
        wait_for(lambda: all(map(listening, ports)), "NATS to listen")
        brokers = [f"mqtt://127.0.0.1:{port}" for port in ports]
        doomed, survivor = (
            running.enter_context(FloorProcess(brokers[n], folder / f"floor{n}", url)) for n in (1, 2)
        )
        # NATS stores one connection's messages one at a time, so each table needs its own.
        tables = Tables(Broker.from_url(brokers[0]), size, recording, apart=True)
        running.callback(tables.close)
        tables.run(seconds)
        both = is_complete(survivor, tables)
        tables.run(seconds / 2)
        doomed.process.kill()
        tables.run(seconds / 2)
        alone = is_complete(survivor, tables)
        nodes[1].kill()
        tables.run(seconds)
        degraded = is_complete(survivor, tables)
    stages = {"both running": both, "one floor killed": alone, "its node killed too": degraded}
    return [
        Figure(f"{what}: {stage}", "all archived" if met else "NOT all archived", "all", met)
        for stage, met in stages.items()
    ]


def _node(program: str, folder: Path, number: int, routes: list[int], mqtt: int) -> subprocess.Popen[bytes]:
    others = ", ".join(f'"nats://127.0.0.1:{port}"' for port in routes)
    config = folder / f"node{number}.conf"
    store = folder / f"node{number}"
    config.write_text(
        _NODE.format(number=number, folder=store, route=routes[number], routes=others, mqtt=mqtt)
    )
    return subprocess.Popen([program, "-c", str(config), "-l", str(config.with_suffix(".log"))])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    show(measure(options.tables, options.seconds))
