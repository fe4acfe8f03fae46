import json

from table_controller.bus.topics import Topics
from table_controller.table.uplink import WINDOW, Uplink


class Wire:
    def __init__(self):
        self.up, self.sent, self.acknowledged = True, [], 0

    def publish(self, message):
        if not self.up:
            return None
        self.sent.append(message)
        return len(self.sent)

    def on(self, leaf):
        return [json.loads(message.payload) for message in self.sent if message.topic.endswith(leaf)]

    def drain(self, uplink):
        while True:
            uplink.send_urgent()
            uplink.send_bulk(len(self.sent) / 4)
            if self.acknowledged == len(self.sent):
                return
            self.acknowledged += 1
            uplink.acknowledged(self.acknowledged)


def connect(bench, **options):
    wire = Wire()
    return wire, Uplink(bench.journal, Topics("T1"), wire, **options)


def test_after_an_outage_every_result_comes_in_order_but_only_the_latest_state(bench):
    wire, uplink = connect(bench)
    wire.up = False
    for _ in range(WINDOW + 8):
        bench.play_to_a_win()
        uplink.send_state(bench.state)
        uplink.committed(bench.entries)
        uplink.send_urgent()
    wire.up = True
    uplink.reconnected()
    wire.drain(uplink)
    assert [result["round"] for result in wire.on("results")] == list(range(1, WINDOW + 9))
    assert [state["round"] for state in wire.on("state")] == [WINDOW + 8]
    seqs = [entry["seq"] for batch in wire.on("entries") for entry in batch["entries"]]
    assert seqs == list(range(1, bench.journal.head.seq + 1))


def test_a_restart_sends_again_only_what_was_not_acknowledged(bench):
    wire, uplink = connect(bench)
    for _ in range(3):
        bench.play_to_a_win()
    uplink.send_urgent()
    uplink.acknowledged(1)
    uplink.acknowledged(3)
    uplink.save_cursors()
    bench.crash()
    wire, uplink = connect(bench)
    wire.drain(uplink)
    assert [result["round"] for result in wire.on("results")] == [2, 3]


def test_a_picture_waits_until_nothing_else_is_in_flight(bench):
    wire, uplink = connect(bench, picture={"a.jpg": b"abc"}.get)
    bench.play_to_a_win()
    uplink.want_picture("a.jpg")
    uplink.want_picture("gone.jpg")
    wire.drain(uplink)
    assert [picture["jpeg_base64"] for picture in wire.on("picture")] == ["YWJj", None]
    topics = [message.topic.rpartition("/")[2] for message in wire.sent]
    assert topics.index("picture") > max(topics.index("results"), topics.index("entries"))
