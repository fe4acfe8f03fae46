"""What signing in at a table and on the floor share: a guess at a secret, and the token that it earns."""

import hashlib
import math
import secrets

from table_controller.access.secrets import secret_matches
from table_controller.access.throttle import Throttle


class TooManyGuesses(Exception):
    def __init__(self, wait_s: float) -> None:
        self.wait_s = math.ceil(wait_s)


def is_right(throttle: Throttle, name: str, hashed: str | None, secret: str, now_s: float) -> bool:
    """Slow on purpose. `hashed` is None for a name that nobody has. Raises TooManyGuesses."""
    # Guesses count against one secret, so a new one is free of them, whichever process set it.
    guessed = f"{name[:200]} {hashed}"
    if wait_s := throttle.attempt(guessed, now_s):
        raise TooManyGuesses(wait_s)
    if right := secret_matches(hashed, secret):
        throttle.succeeded(guessed)
    return right


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """What is kept of a token."""
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()
