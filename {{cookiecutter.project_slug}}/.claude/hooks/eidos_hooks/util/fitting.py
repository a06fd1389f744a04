"""Fits texts into a number of characters, counted as JavaScript counts them."""

from __future__ import annotations

GAP = "\n\n"


def size(text: str) -> int:
    """The length in UTF-16 units, in which an emoji is two."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


def clip(text: str, room: int, ending: str = "…") -> str:
    """The text, or as much of its start as fits together with `ending`."""
    if size(text) <= room:
        return text
    units = room - size(ending)
    if units < 0:
        return ""
    start = text.encode("utf-16-le", "replace")[: units * 2]
    return start.decode("utf-16-le", "ignore") + ending


def pack(texts: dict[str, str], room: int) -> tuple[str, list[str]]:
    """Joins the texts that fit, given by path, and names the other paths.

    Returns the result and the paths whose text went in. The first always does, cut if need be.
    """
    whole = GAP.join(texts.values())
    if size(whole) <= room:
        return whole, list(texts)
    room_for_names = min(size(", ".join(texts)) + 40, room // 2)
    left = room - room_for_names
    taken: dict[str, str] = {}
    for path, text in texts.items():
        if size(text) <= left or not taken:
            taken[path] = clip(text, left, f"… (the rest is in {path})")
            left -= size(taken[path] + GAP)
    parts = list(taken.values())
    others = ", ".join(path for path in texts if path not in taken)
    if others:
        parts.append(clip(f"Also relevant: {others}", room_for_names, "… and more"))
    return GAP.join(parts), list(taken)


def digest(text: str) -> int:
    """A number that tells one text from another, without the cost of importing a hash."""
    return int.from_bytes(text.encode("utf-8", "replace"), "big") % (10**18 + 9)


def one_line(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return "".join(sign for sign in " ".join(text.split()) if sign.isprintable())
