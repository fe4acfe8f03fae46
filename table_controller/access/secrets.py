"""Hashing and checking PINs and passwords."""

from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

MAX_SECRET_LENGTH = 256

# OWASP's Argon2id setting: one lane, so that a sign-in leaves the other cores to the game.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_secret(secret: str) -> str:
    return _hasher.hash(secret)


@cache
def _decoy() -> str:
    return hash_secret("nobody")


def secret_matches(hashed: str | None, secret: str) -> bool:
    """With no hash (an unknown name) it takes as long to fail, so that names cannot be probed."""
    if len(secret) > MAX_SECRET_LENGTH:
        return False
    try:
        return _hasher.verify(hashed or _decoy(), secret.encode("utf-8", "replace")) and hashed is not None
    except (VerificationError, InvalidHashError):
        return False
