"""Keyed hashes, which stand in for what the arena must recognise but not keep: sign-in names and addresses."""

import hmac

SECRET = "cookie"
"""The name of the stored secret that keys them. It signs the cookies too."""

_HASH_CHARS = 32


def signed_in_voter(secret: str, name: bytes) -> str:
    """The voter id of a sign-in name, given as the bytes of the proxy's header."""
    return _hash(secret, "user", name.decode("latin-1").strip())


def hashed_address(secret: str, address: str) -> str:
    return _hash(secret, "address", address)


def _hash(secret: str, kind: str, text: str) -> str:
    return hmac.digest(secret.encode(), f"{kind}:{text}".encode(), "sha256").hex()[:_HASH_CHARS]
