"""An MQTT connection that keeps itself up."""

import contextlib
import logging
import socket
import ssl
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

log = logging.getLogger(__name__)

KEEPALIVE_S = 5
MAX_UNACKNOWLEDGED = 2000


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
    """The callbacks run on the network thread, and should only enqueue."""

    def __init__(
        self,
        broker: Broker,
        subscriptions: Sequence[str],
        on_message: Callable[[Message], object],
        on_connection: Callable[[Connection], object] = lambda _: None,
        on_acknowledged: Callable[[int], object] = lambda _: None,
        will: Message | None = None,
    ) -> None:
        self._broker = broker
        self._subscriptions = subscriptions
        self._on_connection = on_connection
        self._connection: Connection | None = None
        paho = self._paho = mqtt.Client(CallbackAPIVersion.VERSION2, f"tc{uuid.uuid4().hex[:20]}")
        # An exception in a callback would otherwise end the network thread in silence.
        paho.suppress_exceptions = True
        paho.enable_logger(log.getChild("paho"))
        log.getChild("paho").setLevel(logging.WARNING)
        paho.reconnect_delay_set(1, 2)
        paho.max_inflight_messages_set(200)
        paho.max_queued_messages_set(MAX_UNACKNOWLEDGED)
        if broker.username:
            paho.username_pw_set(broker.username, broker.password)
        if broker.tls:
            paho.tls_set_context(broker.tls_context())
        if will:
            paho.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        paho.on_connect = self._connected
        paho.on_subscribe = self._subscribed
        paho.on_connect_fail = lambda *_: self._unreachable()
        paho.on_disconnect = lambda *_: self._disconnected()
        paho.on_message = lambda _c, _u, m: on_message(Message(m.topic, m.payload, bool(m.retain)))
        paho.on_publish = lambda _c, _u, ticket, _r, _p: on_acknowledged(ticket)

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.up

    def start(self) -> None:
        self._paho.connect_async(self._broker.host, self._broker.port, KEEPALIVE_S)
        self._paho.loop_start()

    def stop(self, farewell: Message | None = None) -> None:
        """A clean goodbye sends no will, so `farewell` goes in its place."""
        if farewell and self.connected:
            sent = self._paho.publish(farewell.topic, farewell.payload, 1, farewell.retain)
            with contextlib.suppress(RuntimeError, ValueError):
                sent.wait_for_publish(1)
        self._on_connection = lambda _: None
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
            self._report(False, f"refused the sign-in ({reason}); check the username and password")
            return
        if isinstance(link := paho.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._subscriptions:
            paho.subscribe([(topic, 1) for topic in self._subscriptions])
        else:
            self._report(True)

    def _subscribed(self, _paho: Any, _user: Any, _ticket: int, reasons: list[ReasonCode], _: Any) -> None:
        for topic, reason in zip(self._subscriptions, reasons, strict=False):
            if reason.is_failure:
                log.error("The broker refused the subscription to %s; check its access list.", topic)
        self._report(True)

    def _unreachable(self) -> None:
        also = ", and its certificate" if self._broker.tls else ""
        self._report(False, f"cannot be reached; check that it is running, and its address{also}")

    def _disconnected(self) -> None:
        if self._connection is None or self._connection.up:
            self._unreachable()

    def _report(self, up: bool, trouble: str = "") -> None:
        connection = Connection(up, "" if up else f"The broker at {self._broker} {trouble}. Trying again.")
        if connection != self._connection:
            self._connection = connection
            self._on_connection(connection)
