"""Fits texts into a number of characters, counted as JavaScript counts them."""

from __future__ import annotations

import binascii

GAP = "\n\n"
ROOM_AROUND_PATHS = 40  # The words and gaps around a list of paths take at most this much.


def size(text: str) -> int:
    """Return the length of a text in UTF-16 units, in which an emoji counts as two."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


def clip(text: str, room: int, ending: str = "…") -> str:
    """Return the text if it fits, or else as much of its start as fits together with `ending`."""
    if size(text) <= room:
        return text
    units = room - size(ending)
    if units < 0:
        return ""
    start = text.encode("utf-16-le", "replace")[: units * 2]
    return start.decode("utf-16-le", "ignore") + ending


def pack(texts: dict[str, str], room: int) -> tuple[str, list[str]]:
    """Join the texts that fit, which are given by path, and name the paths of the others.

    Return the result, and the paths whose text went in. The first text always does, cut if need be.
    """
    whole = GAP.join(texts.values())
    if size(whole) <= room:
        return whole, list(texts)
    all_paths = ", ".join(texts)
    room_for_paths = min(size(all_paths) + ROOM_AROUND_PATHS, room // 2)
    room_left = room - room_for_paths
    included: dict[str, str] = {}
    for path, text in texts.items():
        is_first = not included
        if is_first or size(text) <= room_left:
            included[path] = clip(text, room_left, f"… (the rest is in {path})")
            room_left -= size(included[path] + GAP)
    parts = list(included.values())
    other_paths = ", ".join(path for path in texts if path not in included)
    if other_paths:
        parts.append(clip(f"Also relevant: {other_paths}", room_for_paths, "… and more"))
    return GAP.join(parts), list(included)


def digest(text: str) -> int:
    """Return the CRC-32 of a text, by which the text is known again without being stored.

    Two texts share a digest once in four billion times. That is enough to tell a text from some
    thousand others, though not from one that was made to match. hashlib would add about 5 ms to
    the start of every hook.
    """
    return binascii.crc32(text.encode("utf-8", "replace"))


def one_line(text: str) -> str:
    """Return the text on one line, without the control characters that a terminal would obey."""
    joined = " ".join(text.split())
    return "".join(character for character in joined if character.isprintable())
