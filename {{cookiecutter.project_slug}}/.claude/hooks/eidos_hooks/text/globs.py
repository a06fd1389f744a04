"""Patterns as in .gitignore, kept in a form that JSON can cache."""

from __future__ import annotations

import re

from eidos_hooks import Json

PIECE = r"(?<![^/])\*\*+(?:/|$)|\*+|\?|\[[!^]?[^]]+\]|\\.|."


def translate(pattern: str, *, literal: bool = False) -> list[Json]:
    """[whether it includes, a text that every match holds, a regular expression].

    The text spares nearly every call the compiling of the expression.
    """
    include = literal or not pattern.startswith("!")
    pattern = pattern if include else pattern[1:]
    anchored = "/" in pattern.rstrip("/")
    # A path outside the repository starts with ../, and only a pattern for any depth takes it.
    source = "(?:.*/)?" if not anchored else "" if pattern.startswith("**/") else r"(?!\.\./)"
    plain = ""
    body = pattern.removeprefix("./").strip("/")
    for piece in body if literal else re.findall(PIECE, body, re.DOTALL):
        if literal or piece[0] not in "*?[" or piece == "[":
            source, plain = source + re.escape(piece[-1]), plain + piece[-1]
            continue
        plain += "\0"
        if piece[0] == "[":
            signs = re.sub(r"[\\\[&~|]", r"\\\g<0>", piece[1:-1])
            source += f"(?!/)[{'^' + signs[1:] if signs[0] == '!' else signs}]"
        elif piece.endswith("/"):
            source += "(?:.*/)?"
        else:
            whole = len(piece) > 1 and (body == piece or body.endswith("/" + piece))
            source += "[^/]" if piece == "?" else ".*[^/]" if whole else "[^/]*"
    source += "(?<!/)/" if pattern.endswith("/") else "(?<!/)/?"
    re.compile(source)
    return [include, max(plain.split("\0"), key=len), source]


def match(patterns: Json, paths: list[str]) -> bool:
    """As in git, the last pattern decides, and a folder takes in all below it. Folders end in /."""
    for path in paths:
        possible = [pattern for pattern in patterns if pattern[1] in path]
        if not possible:
            continue
        for step in [path[: n + 1] for n, sign in enumerate(path) if sign == "/"] + [path]:
            hits = [include for include, _, source in possible if re.fullmatch(source, step)]
            if hits and hits[-1]:
                return True
    return False
