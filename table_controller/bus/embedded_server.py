"""The embedded broker's process: amqtt, with an access list and a limit on what it reads.

amqtt hands retained messages to clients past its access list, so nothing on the journal's topics may be
retained.
"""

import asyncio
import hmac
import io
import logging
import os
import signal
import socket
import sys
from dataclasses import dataclass
from typing import Any

from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter
from amqtt.broker import Broker
from amqtt.contexts import Action
from amqtt.mqtt.packet import PUBLISH, MQTTFixedHeader
from amqtt.plugins.base import BaseAuthPlugin, BaseTopicPlugin

MAX_CONNECTIONS = 500
MAX_PACKET_BYTES = 16 * 2**20
# Far more than a command may have. The table needs the start of a longer one, to refuse it by its id.
KEPT_OF_A_COMMAND_BYTES = 256 * 1024


def _is_journal(topic: str | None) -> bool:
    return (topic or "").split("/")[-3:-2] == ["journal"]


class JournalGuard(BaseAuthPlugin, BaseTopicPlugin):  # type: ignore[misc]
    """Only `user`, with `secret`, reads or writes the journal's topics."""

    @dataclass
    class Config:
        user: str
        secret: str

    def _knows_secret(self, session: Any) -> bool:
        return hmac.compare_digest((session.password or "").encode(), self.config.secret.encode())

    async def authenticate(self, *, session: Any) -> bool:
        # amqtt publishes a will without asking the access list.
        needs_secret = session.username == self.config.user or _is_journal(session.will_topic)
        return not needs_secret or self._knows_secret(session)

    async def topic_filtering(self, *, session: Any, topic: str, action: Action) -> bool:
        """Asked of each subscription, and of each message both as it comes and as it goes, so `#` is safe."""
        return not _is_journal(topic) or self._knows_secret(session)


class _BoundedReader(StreamReaderAdapter):  # type: ignore[misc]
    """amqtt would read a packet of any size. This cuts a long command short, and hangs up on other giants."""

    def __init__(self, stream: asyncio.StreamReader) -> None:
        super().__init__(stream)
        self._wire = StreamReaderAdapter(stream)
        self._packet = io.BytesIO()

    async def read(self, n: int = -1) -> bytes:
        data = self._packet.read(n)
        if data or n == 0:
            return data
        self._packet = io.BytesIO(await self._next_packet())
        return self._packet.read(n)

    async def _next_packet(self) -> bytes:
        """Empty where the connection is to end."""
        header = await MQTTFixedHeader.from_stream(self._wire)
        if header is None:
            return b""
        body = await self._wire.read(min(header.remaining_length, KEPT_OF_A_COMMAND_BYTES))
        unread = header.remaining_length - len(body)
        topic = body[2 : 2 + int.from_bytes(body[:2])]
        if header.packet_type == PUBLISH and topic.endswith(b"/command"):
            header.remaining_length = len(body)
            while unread:
                unread -= len(await self._wire.read(min(unread, KEPT_OF_A_COMMAND_BYTES)))
        elif header.remaining_length > MAX_PACKET_BYTES:
            return b""
        return bytes(header.to_bytes() + body + await self._wire.read(unread))


async def _serve(listener: socket.socket, user: str, secret: str) -> None:
    broker = Broker(
        {
            "listeners": {"default": {"type": "external"}},
            "session_expiry_interval": 60,
            "plugins": {f"{__name__}.JournalGuard": {"user": user, "secret": secret}},
        }
    )
    room = asyncio.Semaphore(MAX_CONNECTIONS)

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with room:
                await broker.external_connected(
                    _BoundedReader(reader), StreamWriterAdapter(writer), "default"
                )
        finally:
            writer.close()

    await broker.start()
    await asyncio.start_server(connected, sock=listener)
    print("listening", flush=True)
    # The pipe closes when the parent ends, `kill -9` included.
    await asyncio.to_thread(sys.stdin.read)
    os._exit(0)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, and the table must say goodbye before its broker goes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    try:
        asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2], input()))
    except Exception as error:  # noqa: BLE001
        sys.exit(f"The embedded broker did not start ({error}); give --broker instead.")
