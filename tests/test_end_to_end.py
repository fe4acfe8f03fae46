"""Whole rounds through a pseudo-terminal, video frames and Mosquitto, judged by what a subscriber hears."""

import json
import threading
from collections import defaultdict
from decimal import Decimal

import paho.mqtt.client as mqtt
import pytest

from benchmarks.servers import wait_for
from table_controller.game.sheet.rules import preset
from table_controller.simulator.cameras import PixelCamera
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.demo.live import LiveTable
from table_controller.simulator.film import Film
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.simulation import DEALER_ON_DUTY
from table_controller.table.inputs import Order
from table_controller.vision.reader import CardReader
from table_controller.vision.watcher import Watcher

TOPIC = "casino/tables/t1/"
SEED = 3


class Subscriber:
    def __init__(self, port):
        self.heard, self.texts = defaultdict(list), []
        subscribed = threading.Event()
        self.client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        self.client.on_message = self._hear
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.connect("127.0.0.1", port)
        self.client.subscribe(TOPIC + "#", qos=1)
        self.client.loop_start()
        assert subscribed.wait(60)

    def _hear(self, _client, _data, message):
        self.texts.append(message.payload.decode())
        self.heard[message.topic.removeprefix(TOPIC)].append(json.loads(message.payload))

    def first(self, topic, **wanted):
        return wait_for(
            lambda: next((each for each in self.heard[topic] if wanted.items() <= each.items()), None), topic
        )


class KeyedOverMqtt(LiveTable):
    """Stakes and answers arrive as a chip system would send them. Only signing in needs the console."""

    subscriber: Subscriber

    def send(self, item):
        if not isinstance(item, Order) or item.command.do == "dealer":
            return super().send(item)
        self.subscriber.client.publish(TOPIC + "command", json.dumps(item.command.recorded()), qos=1)
        assert self.subscriber.first("reply", id=item.command.id)["ok"]
        return None


@pytest.fixture
def subscriber(mosquitto):
    listening = Subscriber(mosquitto.port)
    yield listening
    listening.client.disconnect()
    listening.client.loop_stop()


def test_rounds_go_from_shoe_and_camera_to_a_subscriber(mosquitto, subscriber, tmp_path):
    rules, layout = preset("mkd"), FULL_HD.layout
    shift = Shift(rules, SEED, spread=False)
    scripts = [shift.next_round(), shift.next_round("split_ace_extra_card"), shift.next_round()]
    camera = PixelCamera(Film(FULL_HD, rules, SEED), Watcher(layout, CardReader()).see, SEED)
    settings = {"table.id": "t1", "broker.url": mosquitto.url}

    with KeyedOverMqtt("mkd", tmp_path / "table", settings, layout, threading.Event(), paced=False) as table:
        table.subscriber = subscriber
        subscriber.first("status", online=True)
        dealer = Dealer(table, camera, layout, SEED, person=DEALER_ON_DUTY, ruling_after_s=1000)
        assert len(list(dealer.deal(scripts))) == 3
        last_state = subscriber.first("state", round=3, ended=True)

    for script in (scripts[0], scripts[2]):
        result = subscriber.first("results", round=script.number, status="settled")
        hands = {(hand["box"], hand["hand"]): tuple(hand["cards"]) for hand in result["hands"]}
        assert hands | {(0, 1): tuple(result["dealer"]["cards"])} == script.hands
        paid = {
            (row["box"], row["bettor"], row["hand"], row["bet"], Decimal(row["net"]))
            for row in result["payouts"]
        }
        assert paid == {(*due[:4], due.net) for due in script.due}

    assert last_state["held"] == [2]
    assert subscriber.first("results", round=2, status="held")["payouts"] == []
    subscriber.first("flags", code="split_ace_extra_card")
    errors = [
        (flag["round"], flag["code"]) for flag in subscriber.heard["flags"] if flag["severity"] == "error"
    ]
    assert errors == [(2, "split_ace_extra_card")]

    (burnt,) = (step.card for step in scripts[0].steps if step.verb == "burn")
    assert not any(step.card == burnt for script in scripts for step in script.steps if step.verb == "deal")
    assert not any(f'"{burnt}"' in text for text in subscriber.texts)
