"""The floor's Ed25519 public key, as one line of text, and checking what it has signed."""

import base64

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

# Base64 of the key's DER form, which is also the middle line of its PEM file.
PUBLIC_KEY = r"MCowBQYDK2VwAyEA[A-Za-z0-9+/]{43}="


def key_text(key: Ed25519PublicKey) -> str:
    return base64.b64encode(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).decode()


def is_signed_by(public_key: str, content: bytes, signature: str) -> bool:
    """`signature` is in base64."""
    try:
        key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public_key)[-32:])
        key.verify(base64.b64decode(signature), content)
    except (InvalidSignature, ValueError):
        return False
    return True
