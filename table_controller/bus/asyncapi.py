"""The MQTT interface as an AsyncAPI document, made from the payload types.

`python -m table_controller.bus.asyncapi > docs/asyncapi.json` renews the published copy.
"""

import json
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from table_controller.bus import management, payloads, replication
from table_controller.bus.command import AnyCommand
from table_controller.bus.topics import Topics


class Channel(NamedTuple):
    address: str
    models: tuple[type[BaseModel], ...]
    summary: str
    from_table: bool = True
    retained: bool = False

    @property
    def mode(self) -> JsonSchemaMode:
        """A schema says what the table writes, or what it accepts."""
        return "serialization" if self.from_table else "validation"


_TOPICS = Topics("{table}")
CHANNELS = {
    "state": Channel(_TOPICS.of("state"), (payloads.State,), "Sent on every change.", retained=True),
    "status": Channel(_TOPICS.of("status"), (payloads.Status,), "The heartbeat and the will.", retained=True),
    "results": Channel(_TOPICS.of("results"), (payloads.Result,), "Each revision, at least once, in order."),
    "flags": Channel(
        _TOPICS.of("flags"), (payloads.FlagNotice, payloads.RulingNotice), "Not for players' displays."
    ),
    "command": Channel(
        _TOPICS.of("command"), get_args(AnyCommand), "From a console or chip system.", from_table=False
    ),
    "reply": Channel(_TOPICS.of("reply"), (payloads.Reply,), "The answer to each command."),
    "entries": Channel(_TOPICS.journal("entries"), (replication.Entries,), "For the floor alone."),
    "head": Channel(_TOPICS.journal("head"), (replication.Head,), "For the floor alone."),
    "picture": Channel(_TOPICS.journal("picture"), (replication.Picture,), "For the floor alone."),
    "request": Channel(
        _TOPICS.journal("request"), (replication.Request,), "From the floor.", from_table=False
    ),
    "report": Channel(_TOPICS.journal("report"), (management.Report,), "For the floor alone."),
    "directive": Channel(
        _TOPICS.journal("directive"), (management.SignedDirective,), "From the floor.", from_table=False
    ),
}


def document() -> dict[str, Any]:
    models = [(model, channel.mode) for channel in CHANNELS.values() for model in channel.models]
    references, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "table-controller",
            "version": "1",
            "description": "One blackjack table, over MQTT.",
        },
        "defaultContentType": "application/json",
        "channels": {
            name: {
                "address": channel.address,
                "summary": channel.summary,
                "parameters": {"table": {"description": "The table's id."}},
                "messages": {
                    model.__name__: {"payload": references[model, channel.mode]} for model in channel.models
                },
            }
            for name, channel in CHANNELS.items()
        },
        "operations": {
            name: {
                "action": "send" if channel.from_table else "receive",
                "channel": {"$ref": f"#/channels/{name}"},
                "bindings": {"mqtt": {"qos": 1, "retain": channel.retained}},
            }
            for name, channel in CHANNELS.items()
        },
        "components": {"schemas": schemas["$defs"]},
    }


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
