"""The floor's Prometheus metrics. They need no sign-in, so they say nothing of flags or of any one table."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str) -> Counter:
            return Counter(name, meaning, namespace="floor", registry=registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(name, meaning, namespace="floor", registry=registry)

        self.messages = counter("messages", "Messages from the broker.")
        self.refused = counter(
            "messages_refused", "Oversized messages, and malformed states, statuses and flags."
        )
        self.dropped = counter(
            "messages_dropped", "Journal messages dropped from a full inbox, to be asked for again."
        )
        self.entries = counter("entries_archived", "Journal entries archived.")
        self.backlog = gauge(
            "backlog_entries", "Entries that tables are known to have and the archive lacks."
        )
        self.tables_online = gauge("tables_online", "Tables whose heartbeat is heard.")
        self.step_seconds = Histogram(
            "archive_step_seconds",
            "Time to archive one batch of messages.",
            namespace="floor",
            registry=registry,
        )
