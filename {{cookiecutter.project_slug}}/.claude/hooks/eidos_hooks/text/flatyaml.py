"""The part of YAML that configs and front matter use: top-level keys with a text or a list.

Values stay text, since only the reader of a key knows its type. Any other value becomes None.
"""

from __future__ import annotations

import json

from eidos_hooks import Json


def parse(text: str) -> tuple[dict[str, tuple[Json, int]], list[int]]:
    """Each key with its value and line, and the lines that belong to no key."""
    entries: dict[str, tuple[list[str], int]] = {}
    stray: list[int] = []
    lines: list[str] = []
    margin = 0
    for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if lines and (not content or (indent > margin and not _misplaced(lines[0], content))):
            lines.append(line)
        elif not content or content[0] in "#%" or _bare(content) in ("---", "..."):
            continue
        elif lines and content[0] in "-]}":
            lines.append(line)
        else:
            key, colon, rest = (content.replace(":\t", ": ", 1) + " ").partition(": ")
            lines = [rest]
            if colon:
                margin = indent if not entries else min(margin, indent)
                entries[key.strip().strip("\"'")] = (lines, number)
            else:
                stray.append(number)
    return {key: (_value(found), line) for key, (found, line) in entries.items()}, stray


def front_matter(text: str) -> tuple[str | None, str]:
    """The header, padded so that its lines keep their numbers, and the body. None: never closed."""
    lines = text.split("\n")
    marks = [n for n, line in enumerate(lines) if line.rstrip() in ("---", "...")]
    if not marks or "".join(lines[: marks[0]]).strip():
        return "", text
    if len(marks) == 1:
        return None, text
    return "\n".join(lines[: marks[1]]), "\n".join(lines[marks[1] + 1 :])


def _misplaced(value: str, line: str) -> bool:
    """A key with a stray space before it: below a plain value, YAML allows no other reading."""
    return value.lstrip()[:1].isalnum() and ": " in line and line.partition(": ")[0].isidentifier()


def _value(lines: list[str]) -> Json:
    first = _bare(lines[0])
    if first in ("|", "|-", "|+", ">", ">-", ">+"):
        return ("\n" if first[0] == "|" else " ").join(x.strip() for x in lines[1:]).strip()
    lines = [line.strip() for line in lines if _bare(line)]
    try:
        if not first and lines and all(line.startswith("- ") for line in lines):
            return [_scalar([line[2:].strip()]) for line in lines]
        return _inline_list("\n".join(lines)) if lines and lines[0][0] == "[" else _scalar(lines)
    except (ValueError, IndexError):
        return None


def _bare(text: str) -> str:
    """Without its comment. Not for quoted text."""
    return (" " + text).partition(" #")[0].partition("\t#")[0].strip()


def _scalar(lines: list[str]) -> str:
    if lines and lines[0].startswith(("'", '"')):
        text, rest = _quoted(" ".join(lines))
        if _bare(rest):
            raise ValueError("text after the closing quote")
        return text
    text = " ".join(_bare(line) for line in lines)
    # YAML refuses a bare *.py or !*.md, but people write them, and their meaning is plain.
    glob = text[:1] in "*!" and " " not in text and any(sign in text[1:] for sign in "./*")
    special = (text + " ").startswith((*"[]{}&*!|>%@`,", "- ", "? ")) and not glob
    if special or ": " in text + " ":
        raise ValueError("YAML gives this another meaning")
    return text


def _quoted(text: str) -> tuple[str, str]:
    """The quoted text at the start, and what follows it."""
    if text[0] == '"':
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
        return value, text[end:]
    end = text.index("'", 1)
    while text.startswith("''", end):
        end = text.index("'", end + 2)
    return text[1:end].replace("''", "'"), text[end + 1 :]


def _inline_list(text: str) -> list[str]:
    items: list[str] = []
    while text[0] != "]":
        text = _skip_comments(text[1:])
        if text[0] in "'\"":
            item, text = _quoted(text)
            items.append(item)
        elif text[0] != "]":
            end = next(n for n, sign in enumerate(text + ",") if sign in ",[]{}")
            items.append(_scalar(text[:end].strip().split("\n")))
            text = text[end:]
        text = _skip_comments(text)
        if text[0] not in ",]":
            raise ValueError("a comma is missing")
    if _bare(text[1:]):
        raise ValueError("text after the list")
    return items


def _skip_comments(text: str) -> str:
    text = text.lstrip()
    return text.partition("\n")[2] if text.startswith("#") else text
