"""An MQTT connection that keeps itself up."""

import contextlib
import itertools
import logging
import select
import socket
import ssl
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from table_controller.bus import firehose
from table_controller.bus.outbox import Letter, Outbox
from table_controller.bus.outbox import Message as Message

log = logging.getLogger(__name__)

KEEPALIVE_S = 5
RECONNECT_S = 1.0
SUBSCRIBE_AGAIN_S = 5.0
GOODBYE_S = 1.0
MAX_UNACKNOWLEDGED = 2000
MAX_PACKET_BYTES = 32 * 2**20
_TURN_S = 0.25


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
class Connection:
    """A change in whether the broker does all that is asked of it; if not, `message` says what to do."""

    up: bool
    message: str = ""
    state: str = "unreachable"
    """The fault in a word: this, or `refusing`."""


@dataclass
class _Session:
    """One attempt to connect, and the connection if it comes to that."""

    paho: mqtt.Client
    answer: ReasonCode | None = None
    limits: Properties | None = None
    asked: dict[int | None, Sequence[str]] = field(default_factory=dict)  # subscriptions, by packet id
    refused: list[str] = field(default_factory=list)
    ask_again_s: float = float("inf")

    @property
    def accepted(self) -> bool:
        return self.answer is not None and not self.answer.is_failure


class Client:
    """The callbacks run on the network thread, and should only enqueue.

    It speaks MQTT 5 where the broker does, since only there is a refused message told from a delivered
    one, or a retained one from a fresh one. Elsewhere it speaks 3.1.1. Each connection is a new paho
    client, because paho would send its old messages again whatever the broker's limits are.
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
        only_listens: bool = False,
        max_packet_bytes: int = MAX_PACKET_BYTES,
    ) -> None:
        """An MQTT 5 broker sends nothing over `max_packet_bytes`. Raises BrokerError for bad certificates.

        A client that `only_listens` receives at QoS 0, and far more cheaply. It must not publish.
        """
        self._only_listens = only_listens
        self.connected = False
        self.certificate_ends_s: float | None = None
        self._how = SubscribeOptions(qos=0 if only_listens else 1, retainAsPublished=retain_as_published)
        self._max_packet_bytes = max_packet_bytes
        self._broker = broker
        self._tls = broker.tls_context() if broker.tls else None
        self._subscriptions = subscriptions
        self._on_message = on_message
        self._on_connection = on_connection
        self._on_acknowledged = on_acknowledged
        self._will = will
        self._connection: Connection | None = None
        # Other threads touch only these.
        self._tickets = itertools.count(1)
        self._unacknowledged: set[int] = set()
        self._posted: deque[Letter] = deque()
        self._bell, self._bell_pull = socket.socketpair()
        self._bell_pull.setblocking(False)
        self._stopping = threading.Event()

        self._outbox = Outbox(self._done)
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self._thread.start()

    def stop(self, farewell: Message | None = None) -> None:
        """A clean goodbye sends no will, so `farewell` goes in its place."""
        if farewell:
            self.publish(farewell)
        self._stopping.set()
        self._ring()
        if self._thread.is_alive():
            self._thread.join()
        self._bell.close()
        self._bell_pull.close()

    def publish(self, message: Message) -> int | None:
        """The ticket that `on_acknowledged` will get, or None if the message was not taken.

        A message once taken is kept, through reconnections and refusals, until the broker accepts it.
        """
        if not self.connected or len(self._unacknowledged) >= MAX_UNACKNOWLEDGED:
            return None
        ticket = next(self._tickets)
        self._unacknowledged.add(ticket)
        self._posted.append(Letter(ticket, message))
        self._ring()
        return ticket

    def holds(self, ticket: int | None) -> bool:
        """Whether the broker has yet to accept that message."""
        return ticket in self._unacknowledged

    def _ring(self) -> None:
        with contextlib.suppress(OSError):
            self._bell_pull.send(b"!")

    def _done(self, ticket: int) -> None:
        self._unacknowledged.discard(ticket)
        self._on_acknowledged(ticket)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._report(self._connect_and_serve())
            except ssl.SSLCertVerificationError as error:
                self._report(
                    f"has a certificate that is not trusted ({error.verify_message}); check the CA file"
                )
            except OSError:
                self._report(self._unreachable())
            except Exception as error:  # noqa: BLE001 - this thread must outlive anything that a broker sends
                self._report(f"sent what could not be handled ({type(error).__name__}); see its log")
            self._stopping.wait(RECONNECT_S)

    def _unreachable(self) -> str:
        also = ", and its certificate" if self._broker.tls else ""
        return f"cannot be reached; check that it is running, and its address{also}"

    def _connect_and_serve(self) -> str:
        """Returns why there is no connection any more."""
        # A broker that knows only 3.1.1 may hang up on MQTT 5 without a word, but so does one that is
        # restarting. So 5 is given up only if it fails again straight after 3.1.1 has worked.
        tries = [(mqtt.MQTTv5, True), (mqtt.MQTTv311, False), (mqtt.MQTTv5, True), (mqtt.MQTTv311, True)]
        for protocol, to_stay in tries[-1:] if self._broker.only_mqtt_3 else tries:
            session = self._open(protocol)
            try:
                while session.answer is None and not self._stopping.is_set() and self._turn(session.paho):
                    pass
                if session.accepted and to_stay:
                    self._serve(session)
                    break
                if session.accepted:
                    session.paho.disconnect()
                elif session.answer is not None and session.answer != "Unsupported protocol version":
                    return f"refused the sign-in ({session.answer}); check the username and password"
                elif protocol == mqtt.MQTTv311 or self._stopping.is_set():
                    break
            finally:
                self.connected = False
                if link := session.paho.socket():
                    link.close()
        return self._unreachable()

    def _open(self, protocol: MQTTProtocolVersion) -> _Session:
        name = f"tc{uuid.uuid4().hex[:20]}"
        paho = mqtt.Client(CallbackAPIVersion.VERSION2, name, protocol=protocol, reconnect_on_failure=False)
        session = _Session(paho)
        paho.user_data_set(session)
        paho.connect_timeout = 3
        paho.max_inflight_messages = 0  # The outbox keeps to the broker's own window.
        if self._broker.username:
            paho.username_pw_set(self._broker.username, self._broker.password)
        if self._tls:
            paho.tls_set_context(self._tls)
        if self._will:
            paho.will_set(self._will.topic, self._will.payload, qos=1, retain=self._will.retain)
        paho.on_connect = self._answered
        paho.on_subscribe = self._subscribed
        paho.on_message = self._received
        paho.on_publish = self._published
        limits = None
        if protocol == mqtt.MQTTv5:
            limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            limits.MaximumPacketSize = self._max_packet_bytes
        paho.connect(self._broker.host, self._broker.port, KEEPALIVE_S, properties=limits)
        if isinstance(link := paho.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if isinstance(link, ssl.SSLSocket):
            self.certificate_ends_s = ssl.cert_time_to_seconds(str((link.getpeercert() or {})["notAfter"]))
        return session

    def _serve(self, session: _Session) -> None:
        paho, outbox, limits = session.paho, self._outbox, session.limits
        window, packet_bytes = (
            getattr(limits, "ReceiveMaximum", 65_535),
            getattr(limits, "MaximumPacketSize", 2**28),
        )
        outbox.connected(window, packet_bytes, time.monotonic())
        # To send what the broker has said that it does not offer would only make it hang up.
        offered = getattr(limits, "MaximumQoS", 1) and getattr(limits, "RetainAvailable", 1)
        lack = "" if offered else "does not offer QoS 1 and retained messages; turn them on"
        self._subscribe(session, self._subscriptions)
        leave_s = float("inf")
        while True:
            now_s = time.monotonic()
            if self._stopping.is_set():
                leave_s = min(leave_s, now_s + GOODBYE_S)
            while self._posted:
                outbox.add(self._posted.popleft())
            if offered:
                outbox.send(lambda each: paho.publish(each.topic, each.payload, 1, each.retain).mid, now_s)
            if now_s >= session.ask_again_s:
                self._subscribe(session, session.refused)
            if now_s >= leave_s or (leave_s < float("inf") and not outbox.busy):
                paho.disconnect()
                return None
            self.connected = self.connected or not session.asked
            if self.connected:
                deaf = "".join(
                    f"refuses the subscription to {t}; check its access list" for t in session.refused[:1]
                )
                self._report(lack or outbox.trouble(now_s) or deaf, "refusing")
            if self._only_listens and not (session.asked or session.refused):
                return self._listen(session)
            if not self._turn(paho):
                return None

    def _listen(self, session: _Session) -> None:
        """paho has just read the answer to the subscription, so the socket stands between two packets."""
        paho = session.paho
        if isinstance(link := paho.socket(), socket.socket):
            is_mqtt_5, keepalive_s = paho.protocol == mqtt.MQTTv5, paho.keepalive or KEEPALIVE_S
            firehose.listen(
                link, is_mqtt_5, keepalive_s, self._max_packet_bytes, self._deliver, self._stopping.wait
            )
            paho.disconnect()

    def _turn(self, paho: mqtt.Client) -> bool:
        """Wait for the broker or the bell, and do what is due. Returns whether the connection lives."""
        link = paho.socket()
        if link is None:
            return False
        waiting = select.poll()
        waiting.register(link, select.POLLIN | (select.POLLOUT if paho.want_write() else 0))
        waiting.register(self._bell, select.POLLIN)
        decrypted = isinstance(link, ssl.SSLSocket) and link.pending()
        ready = dict(waiting.poll(0 if decrypted else _TURN_S * 1000))
        if self._bell.fileno() in ready:
            self._bell.recv(4096)
        readable = decrypted or ready.get(link.fileno(), 0) & ~select.POLLOUT
        return not (
            (readable and paho.loop_read()) or (paho.want_write() and paho.loop_write()) or paho.loop_misc()
        )

    def _answered(self, _paho: Any, session: _Session, _flags: Any, reason: ReasonCode, limits: Any) -> None:
        session.answer, session.limits = reason, limits

    def _subscribe(self, session: _Session, topics: Sequence[str]) -> None:
        session.ask_again_s = float("inf")
        if topics:
            how: Any = self._how if session.paho.protocol == mqtt.MQTTv5 else self._how.QoS
            session.asked[session.paho.subscribe([(topic, how) for topic in topics])[1]] = topics

    def _subscribed(
        self, _paho: Any, session: _Session, packet: int, reasons: list[ReasonCode], _: Any
    ) -> None:
        topics = session.asked.pop(packet, ())
        session.refused = [topic for topic, reason in zip(topics, reasons, strict=False) if reason.is_failure]
        # A cluster also refuses while it elects a leader, and keeps the connection open.
        if session.refused:
            session.ask_again_s = time.monotonic() + SUBSCRIBE_AGAIN_S

    def _received(self, _paho: Any, _session: Any, message: mqtt.MQTTMessage) -> None:
        self._deliver(Message(message.topic, bytes(message.payload), bool(message.retain)))

    def _deliver(self, message: Message) -> None:
        try:
            self._on_message(message)
        except Exception as error:  # noqa: BLE001 - one bad message must not cost the connection
            # The error's own text could hold a PIN or a card.
            log.error("A message from the broker could not be handled (%s).", type(error).__name__)

    def _published(self, _paho: Any, _session: Any, packet: int, reason: ReasonCode, _: Any) -> None:
        if reason.is_failure:
            self._outbox.refused(packet, str(reason), time.monotonic())
        else:
            self._outbox.accepted(packet)

    def _report(self, trouble: str, state: str = "unreachable") -> None:
        message = trouble and f"The broker at {self._broker} {trouble}. Trying again."
        known = self._connection
        if (known is None or known.message != message) and not self._stopping.is_set():
            self._connection = Connection(not trouble, message, state)
            self._on_connection(self._connection)
