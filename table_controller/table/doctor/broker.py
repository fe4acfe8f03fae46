"""Can the table reach its broker, trust it, sign in, and write its own topics?"""

import contextlib
import socket
import sqlite3
import ssl
import time
import uuid
from collections.abc import Callable, Iterator
from itertools import zip_longest

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from table_controller.bus.client import Broker, BrokerError, Message
from table_controller.bus.payloads import Reply
from table_controller.bus.topics import TableLeaf, Topics
from table_controller.bus.versioned import Payload
from table_controller.game.errors import SettingsError
from table_controller.journal.database import JournalError
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.reader import JournalReader
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.table.records import flag_payload, result_payload

_TIMEOUT_S = 10
_RENEW_DAYS = 30
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_UNSUPPORTED_VERSION = 132


def check_broker(config: TableConfig) -> Iterator[Finding]:
    try:
        broker = config.broker.broker()
        if broker is None:
            yield Finding("broker", Verdict.SKIPPED, "None is set, so the table starts its own on loopback.")
            return
        with socket.create_connection((broker.host, broker.port), _TIMEOUT_S) as link:
            security = _check_tls(broker, link)
        yield security
        if security.verdict != Verdict.FAILED:
            yield Finding("broker", *_sign_in(broker, _trial_messages(config)))
            yield from _recorded_refusal(config)
    except (SettingsError, BrokerError) as error:
        yield Finding("broker", Verdict.FAILED, str(error))
    except OSError as error:
        yield Finding(
            "broker",
            Verdict.FAILED,
            f"{broker} cannot be reached ({error.strerror or error}). "
            "Check that it is running, its name and port, and any firewall.",
        )


def _check_tls(broker: Broker, link: socket.socket) -> Finding:
    if not broker.tls:
        if broker.host in _LOOPBACK:
            return Finding("broker TLS", Verdict.SKIPPED, "The broker is on this computer.")
        advice = (
            "The password and the journal, hidden cards included, cross the network in clear. Use mqtts://."
        )
        return Finding("broker TLS", Verdict.WARNING, advice)
    try:
        with broker.tls_context().wrap_socket(link, server_hostname=broker.host) as secure:
            expires_s = ssl.cert_time_to_seconds(str((secure.getpeercert() or {})["notAfter"]))
            version = secure.version()
    except ssl.SSLCertVerificationError as error:
        return Finding(
            "broker TLS",
            Verdict.FAILED,
            f"The broker's certificate is not trusted ({error.verify_message}). Set broker.ca_file to the "
            f"authority that signed it, and check that it names {broker.host} and that the clock is right.",
        )
    except OSError:
        return Finding(
            "broker TLS", Verdict.FAILED, f"{broker} does not speak TLS. Check the port: 8883 is usual."
        )
    days = int((expires_s - time.time()) // 86_400)
    if days < _RENEW_DAYS:
        return Finding(
            "broker TLS", Verdict.WARNING, f"The broker's certificate ends in {days} days. Renew it."
        )
    return Finding("broker TLS", Verdict.OK, f"{version}; the certificate has {days} days left.")


def _trial_messages(config: TableConfig) -> list[Message]:
    """What can be sent and mislead nobody: a reply to no command, and a repeat of a real result and flag."""
    topics = Topics(config.table.id, config.broker.prefix)
    messages = [Message(topics.of("reply"), Reply(id=f"doctor{uuid.uuid4().hex[:16]}", ok=True).encode())]
    with contextlib.suppress(JournalError, sqlite3.Error), JournalReader(config.data) as journal:
        configured = config.table.model_dump(include={"currency", "shadow"})

        def result(entry: Entry, table: str) -> Payload:
            return result_payload(entry, table, journal.first_result_of(entry.round), configured)

        lanes: tuple[tuple[TableLeaf, Kind, Callable[[Entry, str], Payload]], ...] = (
            ("results", Kind.RESULT, result),
            ("flags", Kind.FLAG, flag_payload),
        )
        for leaf, kind, payload in lanes:
            # The next that is due, or else the last, so that the topic's order holds.
            due, last = next(journal.of_kind(kind, journal.cursor(leaf), 1), None), journal.last_of(kind)
            if entry := due or (last and Entry.parse(last.body)):
                messages.append(Message(topics.of(leaf), payload(entry, config.table.id).encode()))
    return messages


def _recorded_refusal(config: TableConfig) -> Iterator[Finding]:
    """The other topics cannot be tried harmlessly, but a running table journals any refusal."""
    with contextlib.suppress(JournalError, sqlite3.Error), JournalReader(config.data) as journal:
        if (health := journal.last_health("broker")) and health["state"] == "refusing":
            yield Finding("broker's refusals", Verdict.WARNING, f"The table last found: {health['message']}")


def _sign_in(broker: Broker, messages: list[Message]) -> tuple[Verdict, str]:
    # Only MQTT 5 admits that a write was refused; to a 3.1.1 client a broker acknowledges it and drops it.
    answers = _try_writing(broker, messages, mqtt.MQTTv5)
    told_of_refusals = bool(answers) and answers[0].value != _UNSUPPORTED_VERSION
    if not told_of_refusals:
        answers = _try_writing(broker, messages, mqtt.MQTTv311)
    if not answers:
        return (
            Verdict.FAILED,
            f"{broker} does not answer in MQTT. Check the port, and whether it needs mqtts://.",
        )
    if answers[0].is_failure:
        return (
            Verdict.FAILED,
            f"{broker} refused the sign-in ({answers[0]}). Check the username and password.",
        )
    for message, answer in zip_longest(messages, answers[1:]):
        if answer is None or answer.is_failure:
            return Verdict.FAILED, (
                f"Signed in, but {broker} does not let this user write {message.topic} "
                f"({answer or 'it hung up'}). "
                "Check that the access list names this table's id and user, and the broker's limits."
            )
    if not told_of_refusals:
        return Verdict.OK, f"Signed in to {broker}, which does not say whether this user may write."
    tried = ", ".join(message.topic.rpartition("/")[2] for message in messages)
    return Verdict.OK, f"Signed in to {broker}, and may write {tried}."


def _try_writing(broker: Broker, messages: list[Message], version: MQTTProtocolVersion) -> list[ReasonCode]:
    """The broker's answers to a sign-in and then to each message."""
    answers: list[ReasonCode] = []
    name = f"doctor{uuid.uuid4().hex[:16]}"
    client = mqtt.Client(CallbackAPIVersion.VERSION2, name, protocol=version, reconnect_on_failure=False)
    client.on_connect = lambda _c, _u, _flags, reason, _p: answers.append(reason)
    client.on_publish = lambda _c, _u, _ticket, reason, _p: answers.append(reason)
    if broker.username:
        client.username_pw_set(broker.username, broker.password)
    if broker.tls:
        client.tls_set_context(broker.tls_context())
    client.connect(broker.host, broker.port)
    deadline_s = time.monotonic() + _TIMEOUT_S

    def wait_for(count: int) -> bool:
        while len(answers) < count and time.monotonic() < deadline_s:
            if client.loop(0.2) != MQTTErrorCode.MQTT_ERR_SUCCESS:
                break
        return len(answers) == count

    for count, message in enumerate(messages, 1):
        if wait_for(count) and not answers[-1].is_failure:
            client.publish(message.topic, message.payload, qos=1)
            wait_for(count + 1)
    client.disconnect()
    return answers
