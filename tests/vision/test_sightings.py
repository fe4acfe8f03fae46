import json

import pytest

from table_controller.vision import sightings as s

EXAMPLES = {
    "card_rested": s.CardRested(1.5, 7, "TD", 0.99, False, 900.0, 700.0, "dealer", 3.0, False, 1.4),
    "card_read": s.CardRead(1.6, 7, "TD", 0.9, True, (("TH", 0.08), ("QD", 0.02))),
    "back_rested": s.BackRested(1.7, 8, 0.99, 830.0, 235.0, "dealer", 1.0, False, 1.5),
    "back_gone": s.BackGone(2.9, 8),
    "card_moved": s.CardMoved(2.0, 7, 950.0, 700.0, 4, 92.0, True, 1.9),
    "card_gone": s.CardGone(3.0, 7),
    "felt_empty": s.FeltEmpty(3.0),
    "chips_changed": s.ChipsChanged(4.0, 2, True),
    "chips_touched": s.ChipsTouched(4.5, 2, "player", True),
    "stacks_seen": s.StacksSeen(
        4.6, "left", 2, (s.SeenStack(9.0, 8.0, 3, "27.5", 0.9),), 4.1, (1.0, 2.0, 250.0)
    ),
    "stacks_hidden": s.StacksHidden(4.7, "left", 2),
    "camera_health": s.CameraHealth(5.0, "dark", 29.9, "Too dark."),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_sighting_survives_storage_and_later_fields(name):
    stored = json.loads(json.dumps(s.to_json(EXAMPLES[name])))
    assert stored["sighting"] == name
    assert s.from_json({**stored, "added_later": 1}) == EXAMPLES[name]


def test_a_sighting_stored_without_its_doubt_still_opens():
    stored = s.to_json(EXAMPLES["card_rested"])
    del stored["others"], stored["may_be"]
    assert s.from_json(stored) == EXAMPLES["card_rested"]


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="not a sighting"):
        s.from_json({"sighting": "ghost"})
