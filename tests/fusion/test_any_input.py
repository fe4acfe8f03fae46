"""Whatever the sensors and the console say, fusion neither fails nor leaves the record inconsistent."""

from contextlib import suppress
from random import Random

import pytest

from firmware_interface import events as wire
from table_controller.game.errors import Refused
from table_controller.game.notation import parse_line
from table_controller.game.record.referee import Referee

FACES = ["AS", "8S", "8D", "TC", "5H", "6D", "KH"]
SECRET = "2C"
KEYS = [
    *("bet 1 10", "bet 1 5", "bet 2", "bet 3 10", "stand 1", "stand 2", "stand 1.2", "double 1", "double 3"),
    *("split 1", "split 1 without 2", "split 2", "surrender 1", "insure 1 5", "clear", "undo", "confirm"),
    *("table paused", "table playing", "table playing", "face 2 5H", "reassign 3 2", 'dealer "D2"', "refill"),
    *(f'ruling {action} by="S"' for action in ("burn", "dismiss", "let_stand", "finish", "void_round")),
    *('ruling move to=2 by="S"', 'ruling place to=1 face=5H by="S"', "shuffle"),
]
SHOE_EVENTS = [
    *(wire.UnreadCard(), wire.FaceToFollow("a"), wire.Face("a", "8D"), wire.CutCard(), wire.Restart()),
    *(
        wire.PossibleGap("Lost.", card_lost=True),
        wire.RepeatDropped(),
        wire.Card("AS", "01"),
        wire.Burn(SECRET),
    ),
]


def act(table, rng):
    face, box, tracks = rng.choice(FACES), rng.choice((0, 1, 1, 2, 3)), list(table.lying)
    at = (rng.uniform(-150, 150), rng.uniform(-30, 200))
    question = table.fusion.question
    turn = table.referee.next_step().target.box
    actions = [
        (30, lambda: table.deal(face, turn)),
        (8, lambda: table.deal(face, box, turn_deg=rng.choice((0, 0, 45, 90)))),
        (3, lambda: table.deal(face, box, at, seen_as=rng.choice(FACES), sure=rng.random() < 0.5)),
        (3, lambda: table.draw(face)),
        (3, lambda: table.land(face, box, rng.choice((at, None)), sure=rng.random() < 0.7)),
        (4, lambda: table.shoe(rng.choice(SHOE_EVENTS))),
        (12, lambda: table.key(rng.choice(KEYS))),
        (6, lambda: table.wait(rng.choice((0.2, 1, 3, 11)))),
        (3, table.sweep),
        (3, lambda: table.take_box(box)),
        (1, lambda: table.chips(box or 1)),
        (2, lambda: table.camera(rng.choice(("ok", "ok", "ok", "dark")))),
        (1, lambda: table.fusion.shoe_health(rng.random() < 0.6, table.now_s)),
        (0.3, table.restart),
        (5 * bool(tracks), lambda: table.move(rng.choice(tracks), box, at)),
        (2 * bool(tracks), lambda: table.take(rng.choice(tracks))),
        (1 * bool(tracks), lambda: table.reread(rng.choice(tracks), face)),
        (10 * bool(question), lambda: table.answer(question.kind, rng.choice(question.choices).id)),
    ]
    weights, steps = zip(*actions, strict=True)
    rng.choices(steps, weights)[0]()


@pytest.mark.parametrize("seed", range(24))
def test_any_inputs_give_a_record_that_replays(new_table, seed):
    rng = Random(seed)
    table = new_table(rng.choice(("mkd", "european")), camera=seed % 6 > 0, shadow=seed % 8 == 7)
    replayed = Referee(table.referee.rules)
    for _ in range(80):
        with suppress(Refused):
            act(table, rng)
        question = table.fusion.question
        assert "2♣" not in " ".join((question.text if question else "", *table.fusion.warnings))
        if question and question.kind != "face":
            assert table.referee.result(question.round).payouts == ()
    for line in table.lines:
        replayed.apply(parse_line(line))
    assert replayed.result().to_json() == table.result.to_json()
