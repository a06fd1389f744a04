"""Finds a text among the digests in a session's state, whichever release has stored them."""

from __future__ import annotations

from collections.abc import Iterable

from eidos_hooks.util import fitting

# Up to 0.4, a stored digest was the text's bytes as one number, modulo this.
EARLIER_MODULUS = 10**18 + 9


def of_text(text: str, stored: Iterable[int]) -> list[int]:
    """Return those of the stored digests that stand for this text."""
    earlier = int.from_bytes(text.encode("utf-8", "replace"), "big") % EARLIER_MODULUS
    candidates = (fitting.digest(text), earlier)
    return [digest for digest in stored if digest in candidates]
