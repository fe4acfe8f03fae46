"""Rounds that were decided after their cards were swept. The dealer has yet to be told what to pay."""

from table_controller.game.errors import Refused
from table_controller.game.results import Json, RoundResult, json_of

MAX_DUE = 10


class Due:
    def __init__(self, saved: Json | None = None) -> None:
        self.rounds: list[Json] = (saved or {}).get("rounds", [])
        # For each round, the status and payouts that the dealer has had in front of them.
        self._seen: dict[str, Json] = (saved or {}).get("seen", {})

    def saved(self) -> Json:
        return {"rounds": self.rounds, "seen": self._seen}

    def follow(self, result: RoundResult) -> None:
        self.rounds = [each for each in self.rounds if each["round"] != result.round]
        was_played = result.dealer.cards or result.rulings
        if result.status not in ("settled", "void") or not (was_played and result.stakes):
            return
        decided = {"status": result.status, "payouts": [json_of(payout) for payout in result.payouts]}
        seen = self._seen.get(str(result.round))
        if not result.ended:
            self._see(result.round, decided)
        elif decided != seen:
            about = {"round": result.round, "revision": result.revision, "earlier": seen and seen["payouts"]}
            self.rounds = [*self.rounds, about | decided][-MAX_DUE:]

    def acknowledge(self, number: int, revision: int | None = None) -> None:
        """Raises Refused if the round has been revised since the dealer looked."""
        if paid := next((each for each in self.rounds if each["round"] == number), None):
            if revision not in (None, paid["revision"]):
                raise Refused(f"Round {number} has just changed. Look at what is due again.")
            self.rounds = [each for each in self.rounds if each is not paid]
            self._see(number, {"status": paid["status"], "payouts": paid["payouts"]})

    def keep_only(self, numbers: set[int]) -> None:
        self._seen = {number: seen for number, seen in self._seen.items() if int(number) in numbers}

    def _see(self, number: int, decided: Json) -> None:
        self._seen[str(number)] = decided
