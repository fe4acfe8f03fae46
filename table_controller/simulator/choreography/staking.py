"""Players with true chips: they bet, change their minds, double, toy with their own piles, and cheat."""

from decimal import Decimal

from table_controller.simulator.chips.stacks import as_bet, fewest
from table_controller.simulator.choreography.fidgets import await_decision
from table_controller.simulator.choreography.wagers import SIDE_SPOT_MM, Wager, Wagers, stack_of
from table_controller.simulator.motion import Piece, Pose
from table_controller.simulator.script import Step

# By bettor.
_MAIN_MM = ((0, 4), (34, -42), (-34, -42), (-76, -42))
_SIDE_MM = (SIDE_SPOT_MM, (104, -8), (-78, 28))
_INSURANCE_MM = ((0, 445), (45, 445), (-45, 445))
_SECOND_THOUGHTS_SHARE = 0.08


def bet(wagers: Wagers, step: Step) -> None:
    """Players bet at the same time, and the dealer keys each stake once it is down."""
    stage, rng, slip = wagers.stage, wagers.rng, wagers.stage.show.script.slip
    name = {"bet": "main", "insure": "insurance"}.get(step.verb, step.bet)
    wager = Wager(step.box, step.bettor, name, 1 if step.verb == "bet" else None)
    amount = step.amount or Decimal(0)
    if slip and slip.kind == "stake_miskeyed" and slip.is_about(step.box, step.bettor, name):
        amount += slip.amount
        stage.slipped(stage.now_s)
    if step.verb == "insure":
        stage.settle(0.5)
    start_s = stage.now_s if stage.show.dealt else stage.show.betting_s + rng.uniform(0, 1.5)
    piece = wagers.riding.pop(step.box, None) if (step.verb, step.bettor) == ("bet", 1) else None
    if not piece:
        is_undecided = not stage.show.dealt and stage.does(_SECOND_THOUGHTS_SHARE)
        first = amount + 5 * rng.randint(1, 5) if is_undecided else amount
        piece = _put(
            wagers,
            step.box,
            first,
            wagers.near(step.box, *_spot(step, list(wagers.habits.rules.offered))),
            start_s,
        )
    if stack_of(piece).amount != sum(fewest(amount)):
        start_s = max(start_s, piece.path.free_s) + rng.uniform(0.8, 2.5)
        piece = wagers.change(
            piece, wagers.by_player(as_bet(amount, rng)), stage.player(step.box), start_s, 0.5
        )
    wager.pieces.append(piece)
    wagers.all.append(wager)
    stage.stakes.setdefault(step.box, [])
    stage.now_s = max(stage.now_s + 0.15, stage.player(step.box).path.free_s)
    stage.cue(step)
    stage.now_s += 0.7 if stage.show.dealt else 0


def _spot(step: Step, side_bets: list[str]) -> tuple[float, float]:
    if step.verb != "side":
        spots = _MAIN_MM if step.verb == "bet" else _INSURANCE_MM
        return spots[(step.bettor - 1) % len(spots)]
    across_mm, along_mm = _SIDE_MM[(step.bettor - 1) % len(_SIDE_MM)]
    return across_mm, along_mm + 44 * (side_bets.index(step.bet) if step.bet in side_bets else 0)


def raise_stakes(wagers: Wagers, step: Step) -> None:
    """For a double or a split, each bettor who follows puts a stack against their own."""
    stage, slip = wagers.stage, wagers.stage.show.script.slip
    stage.settle(stage.rng.uniform(0.4, 1.0))
    await_decision(stage, step.box, step.hand)
    earlier = [
        each for _, each in stage.show.cues if each.box == step.box and each.verb in ("double", "split")
    ]
    out = {*step.without, *(b for each in earlier if each.verb == step.verb == "split" for b in each.without)}
    staying = [
        each.without for _, each in stage.show.cues if (each.verb, each.box) == ("surrender", step.box)
    ]
    out |= {
        wager.bettor
        for wager in wagers.on(step.box)
        for bettors in staying
        if bettors and wager.bettor not in bettors
    }
    following = [each for each in wagers.on(step.box) if each.hand == step.hand and each.bettor not in out]
    for later in wagers.all:
        if step.verb == "split" and later.box == step.box and later.hand and later.hand > step.hand:
            later.hand += 1
    for wager in following:
        amount = step.amount if step.amount and wager.bettor == 1 else _opening_stake(wagers, wager)
        is_short = not earlier and wager.bettor == 1 and slip and slip.due.box == step.box
        if is_short and slip and slip.kind in ("stake_short", "stake_missing"):
            amount -= slip.amount if slip.kind == "stake_short" else amount
            stage.slipped(stage.now_s + 1)
        raised = wager if step.verb == "double" else Wager(step.box, wager.bettor, "main", step.hand + 1)
        wagers.all += [raised] * (raised is not wager)
        if amount:
            is_across = wager.bettor == 2 or (wager.bettor == 1 and step.verb == "split")
            beside = wager if wager.pieces else next(each for each in wagers.all if each.box == step.box)
            place = wagers.touching(beside, 90 if is_across else -90)
            raised.pieces.append(_put(wagers, step.box, amount, place, stage.now_s))
    stage.now_s = max(stage.now_s, stage.player(step.box).path.free_s) + stage.rng.uniform(0.3, 0.8)
    stage.cue(step)


def _opening_stake(wagers: Wagers, wager: Wager) -> Decimal:
    steps = wagers.stage.show.script.steps
    stakes = (s.amount for s in steps if (s.verb, s.box, s.bettor) == ("bet", wager.box, wager.bettor))
    return next(stakes) or Decimal(0)


def cheat(wagers: Wagers) -> None:
    """Once the player has seen both cards."""
    stage, slip = wagers.stage, wagers.stage.show.script.slip
    if not slip or slip.kind not in ("bet_capped", "bet_pinched", "bet_touched", "bet_placed_late"):
        return
    box, start_s = slip.due.box, stage.landed_s + stage.rng.uniform(0.2, 1.2)
    if slip.kind == "bet_placed_late":
        late = Wager(box, 1 + max(wager.bettor for wager in wagers.all if wager.box == box), "main", None)
        place = wagers.near(box, *_MAIN_MM[late.bettor - 1])
        late.pieces.append(_put(wagers, box, max(slip.amount, Decimal(10)), place, start_s))
        wagers.all.append(late)
    else:
        wager = next(each for each in wagers.on(box) if slip.is_about(box, each.bettor, each.bet))
        values = wager.values[:-1] if slip.kind == "bet_pinched" else wager.values + fewest(slip.amount)
        was = stack_of(wager.pieces[0])
        stack = was.with_top(wagers.by_player(values))
        lasting_s = stage.rng.uniform(0.2, 0.5)
        wager.pieces[0] = wagers.change(wager.pieces[0], stack, stage.player(box), start_s, lasting_s)
    stage.slipped(stage.player(box).path.free_s)
    stage.now_s = max(stage.now_s, stage.player(box).path.free_s + stage.rng.uniform(0.3, 1.5))


def toy(wagers: Wagers) -> None:
    """Someone lifts their own pile and drops it, again and again, a hand's breadth from the bet."""
    stage = wagers.stage
    if not stage.stakes or not stage.does(wagers.habits.toying_share):
        return
    box = stage.rng.choice(sorted(stage.stakes))
    pile, player, at_s = wagers.piles[box], stage.player(box), stage.now_s + 0.35
    if player.path.free_s < stage.now_s:
        home = pile.path.last_pose
        for stop in (*(stage.near(home, (3, 14), 0) for _ in range(stage.rng.randint(2, 7))), home):
            stage.carry([pile], player, at_s, at_s + 0.25, stop)
            at_s += stage.rng.uniform(0.25, 0.5)


def _put(wagers: Wagers, box: int, amount: Decimal, place: Pose, start_s: float) -> Piece:
    player, stack = wagers.stage.player(box), wagers.by_player(as_bet(amount, wagers.rng))
    return wagers.bring(stack, box, player, player.path.origin, place, start_s)
