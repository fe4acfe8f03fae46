"""An MQTT connection that keeps itself up."""

import contextlib
import logging
import socket
import ssl
import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

log = logging.getLogger(__name__)
_paho_log = log.getChild("paho")
# Of all that paho logs, only a failed callback is news: the connection's faults are reported below.
_paho_log.addFilter(lambda record: str(record.msg).startswith("Caught exception"))

KEEPALIVE_S = 5
SUBSCRIBE_AGAIN_S = 5.0
MAX_UNACKNOWLEDGED = 2000
MAX_PACKET_BYTES = 32 * 2**20


class BrokerError(ValueError):
    """The broker's settings cannot be used."""


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    tls: bool = False
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    certificate_file: Path | None = None
    key_file: Path | None = None
    only_mqtt_3: bool = False

    @classmethod
    def from_url(cls, url: str) -> Self:
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            port = parts.port
            (parts.hostname or "").encode("idna")
        except ValueError:
            parts, port = urlsplit(""), None
        if parts.scheme not in ("mqtt", "mqtts") or not parts.hostname or port == 0:
            # The address is not echoed: it may hold a password.
            raise BrokerError("the broker's address must be mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS")
        tls = parts.scheme == "mqtts"
        username, password = (unquote(part) if part else None for part in (parts.username, parts.password))
        return cls(parts.hostname, port or (8883 if tls else 1883), tls, username, password)

    def __str__(self) -> str:
        return f"{'mqtts' if self.tls else 'mqtt'}://{self.host}:{self.port}"

    def tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.certificate_file:
                context.load_cert_chain(self.certificate_file, self.key_file)
        except OSError as error:
            files = ", ".join(str(f) for f in (self.ca_file, self.certificate_file, self.key_file) if f)
            raise BrokerError(f"cannot load {files} ({error}); give readable PEM files") from None
        return context


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes
    retain: bool = False


@dataclass(frozen=True, slots=True)
class Connection:
    """A change in the connection; `message` says what to do when it is down."""

    up: bool
    message: str = ""


class Client:
    """The callbacks run on the network thread, and should only enqueue.

    It speaks MQTT 5 where the broker does, since only there can a subscriber tell that a message was
    published as retained, or cap the size of what it is sent. Elsewhere it speaks 3.1.1.
    """

    def __init__(
        self,
        broker: Broker,
        subscriptions: Sequence[str],
        on_message: Callable[[Message], object],
        on_connection: Callable[[Connection], object] = lambda _: None,
        on_acknowledged: Callable[[int], object] = lambda _: None,
        will: Message | None = None,
        retain_as_published: bool = False,
        receive_qos: int = 1,
    ) -> None:
        """Raises BrokerError if the certificates cannot be loaded."""
        self._receive_qos = receive_qos
        self._sees_retain_flag = retain_as_published
        self._broker = broker
        self._tls = broker.tls_context() if broker.tls else None
        self._subscriptions = subscriptions
        self._on_message = on_message
        self._on_connection = on_connection
        self._on_acknowledged = on_acknowledged
        self._will = will
        self._connection: Connection | None = None
        self._stopping = threading.Event()
        self._attempt_over = threading.Event()
        self._accepted = False
        self._asked: dict[int | None, Sequence[str]] = {}  # by ticket
        self._asking = threading.Lock()
        self._refused: list[str] = []
        self._ask_again: threading.Timer | None = None
        self._paho = self._new_paho(mqtt.MQTTv311 if broker.only_mqtt_3 else mqtt.MQTTv5)
        self._thread = threading.Thread(target=self._find_protocol, name="mqtt", daemon=True)

    def _new_paho(self, protocol: MQTTProtocolVersion) -> mqtt.Client:
        paho = mqtt.Client(CallbackAPIVersion.VERSION2, f"tc{uuid.uuid4().hex[:20]}", protocol=protocol)
        # An exception in a callback would otherwise end the network thread in silence.
        paho.suppress_exceptions = True
        paho.enable_logger(_paho_log)
        paho.connect_timeout = 3
        paho.reconnect_delay_set(1, 2)
        paho.max_queued_messages_set(MAX_UNACKNOWLEDGED)
        if self._broker.username:
            paho.username_pw_set(self._broker.username, self._broker.password)
        if self._tls:
            paho.tls_set_context(self._tls)
        if self._will:
            paho.will_set(self._will.topic, self._will.payload, qos=1, retain=self._will.retain)
        paho.on_connect = self._connected
        paho.on_subscribe = self._subscribed
        paho.on_connect_fail = lambda *_: self._unreachable()
        paho.on_disconnect = lambda *_: self._disconnected()
        paho.on_message = self._received
        paho.on_publish = self._published
        return paho

    def _find_protocol(self) -> None:
        """Tries each protocol in turn until the broker accepts one; paho reconnects from then on."""
        while not self._stopping.is_set():
            limits = None
            if self._paho.protocol == mqtt.MQTTv5:
                limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
                limits.MaximumPacketSize = MAX_PACKET_BYTES
            self._paho.connect_async(self._broker.host, self._broker.port, KEEPALIVE_S, properties=limits)
            self._paho.loop_start()
            self._attempt_over.wait()
            if self._accepted or self._stopping.is_set():
                return
            self._paho.disconnect()
            self._paho.loop_stop()
            self._attempt_over.clear()
            self._paho = self._new_paho(mqtt.MQTTv311 if self._paho.protocol == mqtt.MQTTv5 else mqtt.MQTTv5)

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.up

    def start(self) -> None:
        self._thread.start()

    def stop(self, farewell: Message | None = None) -> None:
        """A clean goodbye sends no will, so `farewell` goes in its place."""
        if farewell and self.connected:
            sent = self._paho.publish(farewell.topic, farewell.payload, 1, farewell.retain)
            with contextlib.suppress(RuntimeError, ValueError):
                sent.wait_for_publish(1)
        self._stopping.set()
        self._attempt_over.set()
        if self._thread.is_alive():
            self._thread.join()
        self._paho.disconnect()
        self._paho.loop_stop()

    def publish(self, message: Message) -> int | None:
        """The ticket that `on_acknowledged` will get, or None if the message was not taken.

        A message once taken is sent again after a reconnection until it is acknowledged.
        """
        if not self.connected:
            return None
        sent = self._paho.publish(message.topic, message.payload, 1, message.retain)
        return None if sent.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE else sent.mid

    def _connected(self, paho: mqtt.Client, _user: Any, _flags: Any, reason: ReasonCode, _: Any) -> None:
        if reason.is_failure:
            if reason != "Unsupported protocol version":
                self._report(False, f"refused the sign-in ({reason}); check the username and password")
            return
        self._accepted = True
        self._attempt_over.set()
        if isinstance(link := paho.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._subscriptions:
            self._subscribe(self._subscriptions)
        else:
            self._report(True)

    def _subscribe(self, topics: Sequence[str]) -> None:
        with self._asking:
            if self._paho.protocol == mqtt.MQTTv5:
                how = SubscribeOptions(qos=self._receive_qos, retainAsPublished=self._sees_retain_flag)
                _, ticket = self._paho.subscribe([(topic, how) for topic in topics])
            else:
                _, ticket = self._paho.subscribe([(topic, self._receive_qos) for topic in topics])
            self._asked[ticket] = topics

    def _received(self, _paho: Any, _user: Any, message: mqtt.MQTTMessage) -> None:
        self._on_message(Message(message.topic, bytes(message.payload), bool(message.retain)))

    def _published(self, _paho: Any, _user: Any, ticket: int, _reason: Any, _: Any) -> None:
        self._on_acknowledged(ticket)

    def _subscribed(self, _paho: Any, _user: Any, ticket: int, reasons: list[ReasonCode], _: Any) -> None:
        with self._asking:
            topics = self._asked.pop(ticket, ())
        refused = [topic for topic, reason in zip(topics, reasons, strict=False) if reason.is_failure]
        for topic in refused:
            if topic not in self._refused:
                log.error("The broker refused the subscription to %s; check its access list.", topic)
        self._refused = refused
        self._stop_asking()
        # A cluster also refuses while it elects a leader, and keeps the connection open.
        if refused:
            self._ask_again = threading.Timer(SUBSCRIBE_AGAIN_S, self._subscribe, [refused])
            self._ask_again.daemon = True
            self._ask_again.start()
        self._report(True)

    def _stop_asking(self) -> None:
        if self._ask_again:
            self._ask_again.cancel()

    def _unreachable(self) -> None:
        also = ", and its certificate" if self._broker.tls else ""
        self._report(False, f"cannot be reached; check that it is running, and its address{also}")

    def _disconnected(self) -> None:
        self._stop_asking()
        self._asked.clear()
        refused = self._connection is not None and "refused" in self._connection.message
        # A broker that knows only 3.1.1 may hang up on MQTT 5 without a word.
        if not self._accepted and not refused:
            self._attempt_over.set()
            if self._paho.protocol == mqtt.MQTTv5:
                return
            self._stopping.wait(1)
        if not refused:
            self._unreachable()

    def _report(self, up: bool, trouble: str = "") -> None:
        connection = Connection(up, "" if up else f"The broker at {self._broker} {trouble}. Trying again.")
        if connection != self._connection and not self._stopping.is_set():
            self._connection = connection
            self._on_connection(connection)
