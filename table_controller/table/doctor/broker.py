"""Can the table reach its broker, trust it, sign in, and write its own topics?"""

import socket
import ssl
import time
import uuid
from collections.abc import Iterator

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from table_controller.bus.client import Broker, BrokerError
from table_controller.bus.payloads import Reply
from table_controller.bus.topics import Topics
from table_controller.game.errors import SettingsError
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict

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
            yield Finding("broker", *_sign_in(broker, Topics(config.table.id, config.broker.prefix)))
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


def _sign_in(broker: Broker, topics: Topics) -> tuple[Verdict, str]:
    # Only MQTT 5 admits that a write was refused; to a 3.1.1 client a broker acknowledges it and drops it.
    answers = _try_writing(broker, topics, mqtt.MQTTv5)
    told_of_refusals = bool(answers) and answers[0].value != _UNSUPPORTED_VERSION
    if not told_of_refusals:
        answers = _try_writing(broker, topics, mqtt.MQTTv311)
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
    if len(answers) < 2 or answers[1].is_failure:
        return Verdict.FAILED, (
            f"Signed in, but {broker} does not let this user write {topics.of('reply')}. "
            "Check that the access list names this table's id and user."
        )
    rights = "and may write" if told_of_refusals else "which does not say whether this user may write"
    return Verdict.OK, f"Signed in to {broker}, {rights} the table's topics."


def _try_writing(broker: Broker, topics: Topics, version: MQTTProtocolVersion) -> list[ReasonCode]:
    """The broker's answers to a sign-in and then to a write: a reply to no command, which nobody acts on."""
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

    if wait_for(1) and not answers[0].is_failure:
        client.publish(topics.of("reply"), Reply(id=name, ok=True).model_dump_json(), qos=1)
        wait_for(2)
    client.disconnect()
    return answers
