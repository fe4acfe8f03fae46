"""A table's figures for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from table_controller.journal.entry import Entry, Kind
from table_controller.vision.sightings import OVERHEAD

_BUCKETS_S = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.latency = Histogram(
            "table_latency_seconds",
            "From an input's arrival to its state being handed to the broker, commit included.",
            buckets=_BUCKETS_S,
            registry=registry,
        )
        self.frame_rate = Gauge(
            "table_camera_frames_per_second", "Frames that the camera gives.", registry=registry
        )
        self.side_frame_rate = Gauge(
            "table_side_camera_frames_per_second", "Frames that are looked at.", ["camera"], registry=registry
        )
        self.backlog = Gauge("table_backlog", "Items that wait.", ["queue"], registry=registry)
        self.up = Gauge("table_device_up", "1 while it works.", ["device"], registry=registry)
        self.held = Gauge("table_held_rounds", "Rounds that await a ruling.", registry=registry)
        self.faults = Counter("table_faults", "Times that something failed.", ["device"], registry=registry)
        self.turned_away = Counter("table_commands_turned_away", "Malformed, or too many.", registry=registry)
        self._results = Counter(
            "table_results", "Revisions of finished rounds.", ["status"], registry=registry
        )
        self._flags = Counter("table_flags", "Flags raised, silent ones aside.", ["code"], registry=registry)

    def count(self, entry: Entry) -> None:
        data = entry.data
        if entry.kind == Kind.RESULT:
            self._results.labels(data["result"]["status"]).inc()
        elif entry.kind == Kind.FLAG and data["type"] == "flag" and not data["silent"]:
            self._flags.labels(data["code"]).inc()
        elif entry.kind == Kind.HEALTH and not data["ok"]:
            self.faults.labels(data["device"]).inc()
        elif entry.kind == Kind.SIGHTING and "frames_per_s" in data:
            camera = data.get("camera", OVERHEAD)
            gauge = self.frame_rate if camera == OVERHEAD else self.side_frame_rate.labels(camera)
            gauge.set(data["frames_per_s"])

    def text(self) -> bytes:
        return generate_latest(self._registry)
