"""What must hold for any round at all. Hypothesis draws the dealer's choices and slips."""

import json
import random
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from table_controller.game import events as ev
from table_controller.game.cards import DECK, UNREAD, best_total
from table_controller.game.errors import Refused
from table_controller.game.judging.step import judged, take
from table_controller.game.notation import format_event, parse_line
from table_controller.game.notation.audit import Audit
from table_controller.game.record.referee import Referee
from table_controller.game.sheet import allowed
from table_controller.game.sheet.rules import PRESETS, HouseRules
from tests.game.rounds import errors, without_lines

SETTINGS = {
    "dealer_card": ["between", "last"],
    "hole_card": ["none", "peek", "peek_ace", "no_peek"],
    "hole_card_dealt": ["first", "second"],
    "play_order": ["by_seat", "by_seat", "as_decided"],
    "dealer_blackjack_takes": ["all", "original", "original_and_busted", "busted_plus_one"],
    "blackjack_pays": ["3:2", "6:5"],
    "blackjack_after_split": ["never", "tens", "always"],
    "double_on": ["any_two", "9_to_11"],
    "split_second_cards": ["in_turn", "at_once"],
    "surrender_when": ["early", "late"],
    "charlie_cards": [0, 5],
    "max_hands": [3, 4],
    "round_to_chip": ["no", "up"],
    "side_bets": [["21+3"], ["buster", "super_sevens"], ["lucky_ladies", "match_the_dealer"]],
}
SWITCHES = (
    *(
        "dealer_hits_soft_17",
        "must_draw_to_12",
        "charlie_beats_blackjack",
        "double_with_ace",
        "double_for_less",
    ),
    *("resplit_aces", "hit_split_aces", "surrender", "surrender_binds_box", "even_money", "insure_blackjack"),
    *("insurance_rounds_up", "insurance_outlives_hand"),
)


def any_house(rng):
    settings = {name: rng.choice(values) for name, values in SETTINGS.items()}
    settings |= {name: rng.random() < 0.5 for name in SWITCHES}
    kept = {name: value for name, value in settings.items() if name == "max_hands" or rng.random() < 0.6}
    return HouseRules.from_dict({"extends": rng.choice(PRESETS), **kept})


RANDOMS = st.randoms(use_true_random=True)
HOUSES = RANDOMS.map(any_house)
PAIRS_AND_ACES = [card for card in DECK if card[0] in "A8T"]


def legal_event(referee, rng, by_turn):
    step = referee.next_step()
    card, (box, hand) = rng.choice(rng.choice([DECK, PAIRS_AND_ACES])), step.target
    if step.kind == "betting" and (not referee.has_begun or rng.random() < 0.5):
        free = {1, 2, 3, 4} - {stake.box for stake in referee.result(referee.round).stakes}
        if free:
            return ev.Bet(rng.choice(sorted(free)), rng.choice([None, Decimal(15), Decimal(100)]))
    rules, felt = referee.rules, referee.kept(referee.round).play.felt
    if step.kind == "betting" and box in felt.boxes and rules.offered and rng.random() < 0.3:
        return ev.Side(box, Decimal(5), name=rng.choice(list(rules.offered)))
    if step.kind == "insurance":
        other = rng.choice([*felt.boxes, 1])
        if not allowed.why_not_even_money(felt, rules, other, 1):
            return ev.EvenMoney(other)
        return ev.Insure(box, Decimal(5)) if step.allowed and rng.random() < 0.5 else ev.InsuranceClosed()
    if step.peek and felt.hole.card != UNREAD and best_total((*felt.dealer.cards, felt.hole.card))[0] == 21:
        return ev.Reveal()
    fixed = {
        "burn": ev.Burn(card),
        "reveal": ev.Reveal(),
        "complete": ev.Clear(),
        "confirm": ev.Confirm(),
        "face": ev.Face(step.card_number, card),
        "not_playing": ev.SetMode("playing"),
    }
    choice = rng.choice([*step.allowed, *["split"] * 3 * ("split" in step.allowed)] or ["hit"])
    kinds = {"stand": ev.Stand, "double": ev.Double, "split": ev.Split, "surrender": ev.Surrender}
    if step.kind in fixed:
        return fixed[step.kind]
    if choice == "double" and rules.double_for_less and rng.random() < 0.5:
        return ev.Double(box, hand, amount=Decimal(5))
    if choice == "hit" and step.allowed and rules.play_order == "as_decided":
        return ev.Hit(box, hand)
    return kinds[choice](box, hand) if choice in kinds else ev.Deal(card, step.target, by_turn, step.is_hole)


def wild_event(referee, rng):
    def maybe(value):
        return rng.choice([None, value])

    def coin():
        return rng.random() < 0.3

    box, hand, number = (
        rng.randint(1, 4),
        rng.choice([1, 1, 1, 2, 3]),
        rng.randint(1, referee.cards_dealt + 1),
    )
    card, amount = rng.choice([*PAIRS_AND_ACES, UNREAD]), rng.choice([None, *map(Decimal, (0, 5, 60, 900))])
    to, round_ = (
        rng.choice([ev.DEALER, ev.Target(box, hand)]),
        maybe(max(1, referee.round - rng.randint(0, 2))),
    )
    decision = rng.choice(
        [
            ev.Stand(box, hand),
            ev.Double(box, hand, amount=maybe(Decimal(5))),
            ev.Hit(box, hand),
            ev.Split(box, hand, (2,) * coin()),
            ev.Surrender(box, hand, without=(2,) * coin()),
        ]
    )
    action, code = rng.choice(get_args(ev.Action)), rng.choice(get_args(ev.SensorCode))
    name = rng.choice(["pairs", "buster", *referee.rules.offered])
    correction = rng.choice(
        [
            *(ev.Bet(box, amount, 1, True), ev.Side(box, amount, 1, True, name=name)),
            *(ev.Insure(box, amount, 1, True), ev.EvenMoney(box, 1, True, coin())),
            *(ev.Face(number, card), ev.Reassign(number, to), ev.Unburn(1), ev.Reopen()),
            *(ev.Insert(number, decision), ev.Insert(number, ev.Deal(card, to, coin()))),
            *(ev.Retract(number, decision), ev.Drop(number, rng.choice(["twice", "burn", "next_round"]))),
            *[ev.Undo()] * 3,
        ]
    )
    revised = [
        ev.Deal(card, rng.choice([to, ev.Target(box)])) for _ in range(number, referee.cards_dealt + 1)
    ]
    revised.insert(rng.randint(0, len(revised)), decision)
    return rng.choice(
        [
            *[ev.Deal(card, to, coin()), decision, ev.Mend(correction, round_, by="A")] * 6,
            *[ev.Deal(card, ev.DEALER, coin(), down=True), ev.Reveal(maybe(card))] * 2,
            ev.Revise(number, tuple(revised), round_),
            ev.Retract(number, decision, round_),
            ev.EvenMoney(box, hand, coin(), coin()),
            ev.Player(box, rng.choice(["", "P 1"])),
            ev.Bet(box, amount, maybe(hand), coin(), coin(), coin()),
            ev.Bet(box, amount),
            ev.Side(box, amount, hand, coin(), name=name),
            ev.Insure(box, amount, hand, coin()),
            *(ev.Clear(), ev.Undo(), ev.Burn(maybe(card)), ev.BurnNext(), ev.CutCard(), ev.Refill()),
            *(ev.Shuffle(coin()), ev.DealerChange(rng.choice(["", "A", 'B "#\n'])), ev.Confirm(round_)),
            ev.SetMode(rng.choice(get_args(ev.Mode))),
            ev.Limits(maybe(Decimal(10)), maybe(Decimal(200)), rng.choice(["main", "pairs"])),
            ev.SetRules(HouseRules.from_dict({"extends": "mkd", "decks": 1, "name": "One deck"})),
            ev.Silence(rng.choice([(), (), ("all",), ("card_moved", "late_bet")])),
            ev.Sensed(code, maybe(to), maybe(number), maybe(card), maybe(card), "", coin(), round_),
            ev.Paid(box, -(amount or Decimal(0)), round=round_),
            ev.Mark(rng.choice(["needs_confirmation", "single_source"]), round_, maybe("restart")),
            ev.Face(number, card, round_),
            ev.Reassign(number, maybe(to), round_),
            ev.Insert(
                number, rng.choice([decision, ev.Deal(card, to), ev.Insure(box, amount), ev.Bet(box)]), round_
            ),
            *[
                ev.Ruling(
                    action, "S", "", round_, maybe(hand), maybe(number), maybe(to), maybe(card), maybe(box)
                )
            ]
            * 3,
        ]
    )


def offered_ruling(referee, rng):
    flags = [flag for number in referee.held for flag in referee.result(number).flags if flag.holds]
    flag = rng.choice(flags)
    remedy = rng.choice(flag.remedies)
    if remedy.action == "face" and remedy.face is None:
        return ev.Ruling("face", "S", "", flag.round, flag.id, face="5D")
    return remedy.ruling(flag, "S")


def wild_shift(rules, rng, length=70):
    """A referee after play, slips and rulings, with the lines that it accepted and what it published."""
    referee, journal, published = Referee(rules), [], []
    by_turn, wildness = rng.random() < 0.5, rng.choice([0.05, 0.2, 0.6])
    for _ in range(length):
        if referee.held and rng.random() < 0.15:
            event = offered_ruling(referee, rng)
            published += referee.apply(event).results  # A remedy on offer is never refused.
            journal.append(format_event(event))
            continue
        event = wild_event(referee, rng) if rng.random() < wildness else legal_event(referee, rng, by_turn)
        assert parse_line(format_event(event)) == event
        with suppress(Refused):
            published += referee.apply(event).results
            journal.append(format_event(event))
    return referee, journal, published


def kept(referee):
    return sorted({*referee.recent, *referee.held, *referee.unconfirmed, referee.round})


@given(HOUSES, RANDOMS, st.booleans())
@settings(max_examples=60)
def test_legal_play_raises_nothing_and_is_published_once(rules, rng, by_turn):
    referee, published = Referee(HouseRules.from_dict(rules.to_dict() | {"decks": 12})), []
    while referee.round < 4:
        change = referee.apply(legal_event(referee, rng, by_turn))
        assert [flag.code for flag in change.flags if flag.code != "late_surrender"] == []
        published += change.results
    assert [(each.round, each.revision, each.status) for each in published] == [
        (n, 1, "settled") for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("house", "laxer", "code"),
    [
        ("european", {"double_on": "any_two"}, "double_not_allowed"),
        ("european", {"surrender": True}, "surrender_not_allowed"),
        ("european", {"max_hands": 4}, "split_not_allowed"),
        ("european", {"hit_split_aces": True}, "split_ace_extra_card"),
        ("mkd", {"hit_split_aces": True}, "split_ace_extra_card"),
        ("mkd", {"dealer_hits_soft_17": True}, "dealer_overdraw"),
        ("mkd", {"dealer_card": "last"}, "out_of_turn"),
    ],
)
def test_a_mistake_that_is_played_out_raises_no_other_kind_of_error(house, laxer, code):
    """The dealer plays by another house's rules."""
    strict = HouseRules.from_dict({"extends": house, "continuous_shuffler": True})
    dealer, referee = Referee(HouseRules.from_dict(strict.to_dict() | laxer)), Referee(strict)
    rng, found = random.Random(3), []
    while dealer.round <= 100 or (len(found) < 3 and dealer.round < 2000):
        event = legal_event(dealer, rng, by_turn=False)
        dealer.record(event)
        referee.record(event)
        if isinstance(event, ev.Clear):
            found += errors(referee.result())
    assert set(found) == {code}


@given(HOUSES, RANDOMS)
@settings(max_examples=100)
def test_any_events_give_a_result_and_replay_equals_live(rules, rng):
    live, journal, _ = wild_shift(rules, rng)
    cut = rng.randint(0, len(journal))
    replayed = Referee(rules)
    for line in journal[:cut]:
        replayed.apply(parse_line(line))
    replayed = Referee.restore(json.loads(json.dumps(replayed.checkpoint())))
    for line in journal[cut:]:
        replayed.apply(parse_line(line))
    assert replayed.checkpoint() == live.checkpoint()
    assert replayed.next_step() == live.next_step()
    assert [replayed.result(number) for number in kept(live)] == [
        live.result(number) for number in kept(live)
    ]


@given(HOUSES, RANDOMS)
@settings(max_examples=100)
def test_the_last_revision_published_is_the_result_and_no_round_is_left_in_limbo(rules, rng):
    referee, _, published = wild_shift(rules, rng)
    for number in referee.recent:
        result, revisions = referee.result(number), [each for each in published if each.round == number]
        assert [each.revision for each in revisions] == sorted({each.revision for each in revisions})
        last = revisions[-1]
        assert (last.revision, last.status, last.payouts) == (result.revision, result.status, result.payouts)
        assert (
            (result.status == "held") == any(flag.holds for flag in result.flags) == (number in referee.held)
        )
        assert result.payouts == (referee.kept(number).play.payouts() if result.status == "settled" else ())
        is_waiting = number in referee.unconfirmed or number == referee.round
        assert result.status != "open" or is_waiting or any(flag.silent for flag in result.flags)


@given(HOUSES, RANDOMS)
@settings(max_examples=100)
def test_an_export_audits_to_the_same_result(rules, rng):
    referee, _, _ = wild_shift(rules, rng)
    for number in referee.recent:
        (audited,) = Audit().results(referee.export(number))
        again, live = without_lines(audited), without_lines(referee.result(number))
        for flag in (*again["flags"], *live["flags"]):
            del flag["remedies"], flag["stop_dealing"]  # These depend on what was dealt after the round.
        assert again == live


@given(HOUSES, RANDOMS)
@settings(max_examples=40)
def test_a_fork_goes_its_own_way(rules, rng):
    referee, _, _ = wild_shift(rules, rng, length=40)
    for round_ in map(referee.kept, kept(referee)):
        cut = rng.randint(0, len(round_.script))
        state = judged(round_.opening, round_.script[:cut], {})
        before, twin = repr(state), state.fork()
        assert repr(twin) == before
        for entry in round_.script[cut:]:
            take(twin, entry)
        assert repr(state) == before
        assert repr(twin) == repr(judged(round_.opening, round_.script, {}))


@given(HOUSES, RANDOMS)
@settings(max_examples=60)
def test_nothing_that_is_shown_depends_on_a_hidden_face(rules, rng):
    """Two referees are told the same, but for the faces that go down. They must agree until one is turned."""
    one, other = Referee(rules), Referee(rules)
    for _ in range(60):
        event = wild_event(one, rng) if rng.random() < 0.1 else legal_event(one, rng, by_turn=False)
        if isinstance(event, ev.Mend | ev.Reassign | ev.Revise | ev.Ruling | ev.Face):
            continue  # These may say that the card lay face up after all.
        is_down = isinstance(event, ev.Deal) and event.down and not event.by_turn
        try:
            change = one.apply(event)
        except Refused:
            continue
        other_change = other.apply(replace(event, card="5C") if is_down else event)
        if any(each.result().hole and each.result().hole.turned for each in (one, other)):
            return
        assert (change, one.result(), one.next_step()) == (other_change, other.result(), other.next_step())
