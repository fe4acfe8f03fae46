"""The dealer with true chips, who re-stacks bets, takes losers, and sizes in, converts or bridges."""

from decimal import Decimal

from table_controller.simulator.chips.designs import VALUES
from table_controller.simulator.chips.stacks import MOST_CHIPS, fewest, in_stacks
from table_controller.simulator.choreography.stage import CHIP_FLOAT
from table_controller.simulator.choreography.wagers import Wager, Wagers, stack_of
from table_controller.simulator.motion import Arm, Piece
from table_controller.simulator.script import Due

_COLLECTED_AFTER_S = (1.5, 4)
_WITH_CHANGE_SHARE = 0.25


def restack(wagers: Wagers, *, share: float) -> None:
    """The highest value goes to the bottom, and the stack is squared up. Its worth does not change."""
    stage = wagers.stage
    for wager in wagers.all:
        is_jumbled = wager.values != sorted(wager.values, reverse=True)
        if (
            wager.hand
            and not wager.is_settled
            and len(wager.values) > 1
            and stage.does(share * (1 + 9 * is_jumbled))
        ):
            piece, arm = wager.pieces[0], stage.free_arm(wager.box)
            stack = wagers.by_dealer(sorted(stack_of(piece).values, reverse=True))
            start_s = max(stage.now_s, stage.landed_s, stage.player(wager.box).path.free_s) + 0.5
            wager.pieces[0] = wagers.change(piece, stack, arm, start_s, stage.rng.uniform(0.6, 1.4))
            stage.note(start_s, f"re-stacks the bet of {wager.box}/{wager.bettor}")
            stage.now_s = arm.path.free_s + 0.3


def settle(wagers: Wagers, chosen: list[Wager]) -> None:
    """All are on one box. Back bettors come first, and the players collect once the dealer has moved on."""
    stage, slip = wagers.stage, wagers.stage.show.script.slip
    owed = {due[:4]: due for due in stage.show.script.owed}
    collected, has_slipped, done_s = [], False, stage.now_s
    for wager in sorted(
        chosen, key=lambda wager: (-wager.bettor, wager.hand is not None, -(wager.hand or 0))
    ):
        if not (due := owed.get((wager.box, wager.bettor, wager.hand, wager.bet))) or not wager.pieces:
            continue
        # A dealer pays on what lies there, even if it has been tampered with.
        net = due.net if due.net is not None and wager.amount == due.stake else wager.amount * due.odds
        if slip and slip.due == due and (wrong := _mispaid(slip.kind, net, wager.amount, slip.amount)) != net:
            net, has_slipped = wrong, True
        stake = list(wager.pieces)
        arm = stage.free_arm(wager.box)
        stage.now_s = max(stage.now_s, *(piece.from_s + 0.6 for piece in stake))
        if net > 0:
            _pay(wagers, wager, net, arm)
        elif net < 0:
            _take(wagers, wager, wager.amount + net, arm)
        elif due.odds == 0:
            _knock(wagers, wager, arm)
        wager.is_settled, done_s = True, max(done_s, arm.path.free_s - 0.55 * (not wager.pieces))
        stage.now_s = max(stage.now_s, arm.path.free_s - stage.rng.uniform(0.1, 0.4))
        if _rides(wagers, due):
            wagers.habits.riding[wager.box] = stack_of(wager.pieces[0]), wager.pieces[0].path.last_pose
            wager.pieces.pop(0)
        if net:
            collected += wager.pieces
            wager.pieces = []
    if has_slipped:
        stage.slipped(done_s)
    if collected:
        player = stage.player(chosen[0].box)
        wagers.take(collected, player, done_s + stage.rng.uniform(*_COLLECTED_AFTER_S), player.path.origin)


def clear_away(wagers: Wagers) -> None:
    """After the sweep, players take back whatever still lies there and does not ride."""
    stage = wagers.stage
    for box in sorted({wager.box for wager in wagers.all}):
        left = [piece for wager in wagers.all if wager.box == box for piece in wager.pieces]
        player = stage.player(box)
        wagers.take(left, player, stage.now_s + stage.rng.uniform(0.8, 3), player.path.origin)


def _rides(wagers: Wagers, due: Due) -> bool:
    chips = wagers.stage.show.script.chips
    return bool(chips and due.box in chips.riding and (due.bettor, due.hand) == (1, 1))


def _mispaid(kind: str, net: Decimal, stake: Decimal, out_by: Decimal) -> Decimal:
    wrongly = {
        "overpaid": net + out_by,
        "underpaid": net - out_by,
        "loser_paid": stake,
        "push_paid": stake,
        "loser_left": Decimal(0),
        "winner_taken": -stake,
        "push_taken": -stake,
    }
    return wrongly.get(kind, net)


def _knock(wagers: Wagers, wager: Wager, arm: Arm) -> None:
    """A push is shown by a knock on the felt."""
    at_s = max(wagers.stage.now_s, arm.path.free_s + 0.35)
    wagers.stage.reach(arm, at_s, wagers.at(wager.box, 0, 110, 15))
    arm.path.go(at_s, at_s + 0.3, wagers.at(wager.box, 0, 110, 15))


def _take(wagers: Wagers, wager: Wager, kept: Decimal, arm: Arm) -> None:
    """What the player keeps, as after a surrender, is made up where the stake stood."""
    stage, (first, *others) = wagers.stage, wager.pieces
    wager.pieces = []
    if not fewest(kept):
        others.append(first)
    elif stack_of(first).amount == kept:
        wager.pieces = [first]
    else:
        wager.pieces = [wagers.change(first, wagers.by_dealer(fewest(kept)), arm, stage.now_s, 1.2)]
    wagers.take(others, arm, stage.now_s, CHIP_FLOAT)


def _pay(wagers: Wagers, wager: Wager, net: Decimal, arm: Arm) -> None:
    stage, habits, stake = wagers.stage, wagers.habits, list(wager.pieces)
    bearings = (0,) if stage.does(habits.pays_in_front_share) else (-90 if wager.bettor == 3 else 90,)

    def put(values: list[Decimal], *, sizes_in: bool = False) -> Piece:
        """A dealer who sizes in pushes a taller stack against the bet, and slides off what is over."""
        place, stack = wagers.touching(wager, *bearings), wagers.by_dealer(values)
        taller = stack.with_top(wagers.by_dealer(values + values[-1:] * stage.rng.randint(2, 6)))
        piece = wagers.bring(taller if sizes_in else stack, wager.box, arm, CHIP_FLOAT, place, stage.now_s)
        if sizes_in:
            piece.taken_s = piece.until_s = arm.path.free_s + stage.rng.uniform(0.1, 0.3)
            stage.hold(piece, arm, arm.path.free_s, piece.until_s + 0.15)
            piece = wagers.lay(stack, place, piece.until_s, wager.box)
        wager.pieces.append(piece)
        return piece

    values = stack_of(stake[0]).values
    if net < wager.amount or wager.hand is None or stage.does(habits.converting_share):
        net += _take_change(wagers, wager, net, arm)
    else:
        for piece in stake:
            put(stack_of(piece).values, sizes_in=len(set(stack_of(piece).values)) == 1)
        net -= sum(stack_of(piece).amount for piece in stake)
        if net and habits.bridges and len(stake) == 1 and len(fewest(net)) <= MOST_CHIPS:
            is_half = net == sum(values[: len(values) // 2]) and len(set(values)) == 1
            _bridge(wagers, wager, values[: len(values) // 2] if is_half else fewest(net), arm)
            return
    for part in in_stacks(fewest(net)):
        put(list(part))


def _take_change(wagers: Wagers, wager: Wager, net: Decimal, arm: Arm) -> Decimal:
    """To save chips, the dealer may take the bet's top chip and pay that much more. Returns its value."""
    stack, chips = stack_of(wager.pieces[0]), wagers.stage.show.script.chips
    top = stack.values[-1]
    is_handy = len(stack.chips) > 1 and top == VALUES[2] and len(fewest(net + top)) < len(fewest(net))
    if not is_handy or (chips and wager.box in chips.riding) or not wagers.stage.does(_WITH_CHANGE_SHARE):
        return Decimal(0)
    less = stack.with_top(wagers.by_dealer(stack.values[:-1]))
    wager.pieces[0] = wagers.change(wager.pieces[0], less, arm, wagers.stage.now_s, 0.3)
    return top


def _bridge(wagers: Wagers, wager: Wager, values: list[Decimal], arm: Arm) -> None:
    """Across the bet and its equal."""
    first, second = wager.pieces
    stack = wagers.by_dealer(values, stack_of(first).top_mm)
    between = first.path.last_pose.towards(second.path.last_pose, 0.5)
    wager.pieces.append(wagers.bring(stack, wager.box, arm, CHIP_FLOAT, between, wagers.stage.now_s))
