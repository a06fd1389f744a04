"""The part of YAML that configs and front matter use: top-level keys with a text or a list.

Values stay text, since only the reader of a key knows its type. Any other value becomes None.
"""

from __future__ import annotations

import json

DOCUMENT_MARKS = ("---", "...")
BLOCK_MARKS = ("|", "|-", "|+", ">", ">-", ">+")
# A value without quotes that starts with one of these is no plain text in YAML.
SPECIAL_STARTS = (*"[]{}&*!|>%@`,", "- ", "? ")
# Word processors and chat programs make these of straight quotes: each with what may close it.
CURLY_QUOTES = {"“": '”“"', "”": '”"', "„": '“”"', "‘": "’‘'", "’": "’'"}
QUOTES = ("'", '"', *CURLY_QUOTES)


class Pair:
    """One key with its value."""

    def __init__(self, key: str, line: int, first_line: str) -> None:
        self.key = key
        self.line = line
        self.written = [first_line]  # What follows the colon, and the lines below it.

    @property
    def value(self) -> str | list[str] | None:
        try:
            return _value(self.written)
        except (ValueError, IndexError):
            return None


class FlatYaml:
    def __init__(self, text: str) -> None:
        self.entries: dict[str, Pair] = {}
        self.replaced: list[Pair] = []  # Those whose key comes again further down.
        self.stray_lines: list[int] = []  # Those that belong to no key.
        self._margin = 0  # The indentation of the keys.
        entry = None
        for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
            if entry and self._continues(entry, line):
                entry.written.append(line)
            elif not _says_nothing(line):
                entry = self._begin(line, number)

    def _continues(self, entry: Pair, line: str) -> bool:
        content = line.strip()
        if not content:
            return True
        if _indentation(line) > self._margin and not _is_misplaced_key(entry, content):
            return True
        return content[0] in "-]}" and not _says_nothing(line)

    def _begin(self, line: str, number: int) -> Pair:
        content = line.strip().replace(":\t", ": ", 1)
        key, colon, rest = f"{content} ".partition(": ")
        entry = Pair(key.strip().strip("".join(QUOTES)), number, rest)
        if not colon:
            self.stray_lines.append(number)
            return entry
        if not self.entries or _indentation(line) < self._margin:
            self._margin = _indentation(line)
        if entry.key in self.entries:
            self.replaced.append(self.entries[entry.key])
        self.entries[entry.key] = entry
        return entry


def front_matter(text: str, keys: tuple[str, ...]) -> tuple[str | None, str]:
    """The header, or None if it is never closed, and the body. Lines keep their numbers.

    Below a title, a line --- could be a ruler. There it opens a header only if that has one of the
    keys, which are given in lower case.
    """
    lines = text.split("\n")
    marks = [number for number, line in enumerate(lines) if line.rstrip() in DOCUMENT_MARKS]
    if not marks:
        return "", text
    start = marks[0]
    end = marks[1] if len(marks) > 1 else len(lines)
    title = "".join(lines[:start]).strip()
    if title:
        has_key = any(line.partition(":")[0].strip().lower() in keys for line in lines[start:end])
        is_example = "```" in title or "~~~" in title
        if is_example or not has_key:
            return "", text
    if len(marks) == 1:
        return None, text
    header = [""] * start + lines[start:end]
    body = lines[:start] + [""] * (end + 1 - start) + lines[end + 1 :]
    return "\n".join(header), "\n".join(body)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _says_nothing(line: str) -> bool:
    """Whether it is empty, a comment, a directive or the mark between two documents."""
    return line.lstrip().startswith("%") or _without_comment(line) in ("", *DOCUMENT_MARKS)


def _is_misplaced_key(entry: Pair, content: str) -> bool:
    """Whether a key has a stray space before it. Below a plain value it can be nothing else."""
    follows_plain_value = entry.written[0].lstrip()[:1].isalnum()
    key, colon, _ = content.partition(": ")
    return follows_plain_value and bool(colon) and key.isidentifier()


def _without_comment(text: str) -> str:
    """Not for quoted text, in which # starts no comment."""
    return f" {text}".partition(" #")[0].partition("\t#")[0].strip()


def _value(written: list[str]) -> str | list[str]:
    first = _without_comment(written[0])
    if first in BLOCK_MARKS:
        separator = "\n" if first.startswith("|") else " "
        return separator.join(line.strip() for line in written[1:]).strip()
    lines = [line.strip() for line in written if _without_comment(line)]
    if not lines:
        return ""
    if not first and all(line.startswith("- ") for line in lines):
        return [_scalar([line[2:].strip()]) for line in lines]
    if lines[0].startswith("["):
        return _inline_list("\n".join(lines))
    return _scalar(lines)


def _scalar(lines: list[str]) -> str:
    if lines[0].startswith(QUOTES):
        text, rest = _quoted(" ".join(lines))
        if _without_comment(rest):
            raise ValueError("text after the closing quote")
        return text
    text = " ".join(_without_comment(line) for line in lines)
    is_special = f"{text} ".startswith(SPECIAL_STARTS) and not _is_glob(text)
    if is_special or ": " in f"{text} ":
        raise ValueError("YAML gives this another meaning")
    return text


def _is_glob(text: str) -> bool:
    """YAML refuses a bare *.py or !*.md, but people write them, and their meaning is plain."""
    first_word = text.partition(" ")[0]
    return text.startswith(("*", "!")) and any(sign in first_word[1:] for sign in "./*")


def _quoted(text: str) -> tuple[str, str]:
    """The quoted text at the start, and what follows it."""
    if text[0] == '"':
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
        return value, text[end:]
    if text[0] in CURLY_QUOTES:
        for closing in CURLY_QUOTES[text[0]]:
            value, found, rest = text[1:].partition(closing)
            if found:
                return value, rest
        raise ValueError("the quote is not closed")
    end = text.index("'", 1)
    while text.startswith("''", end):
        end = text.index("'", end + 2)
    return text[1:end].replace("''", "'"), text[end + 1 :]


def _inline_list(text: str) -> list[str]:
    """Each round starts at the bracket or the comma before an item."""
    items: list[str] = []
    while text[0] != "]":
        text = _skip_comment(text[1:])
        if text.startswith(QUOTES):
            item, text = _quoted(text)
            items.append(item)
        elif text[0] != "]":
            end = min(text.index(sign) for sign in ",[]{}" if sign in text)
            items.append(_scalar(text[:end].strip().split("\n")))
            text = text[end:]
        text = _skip_comment(text)
        if text[0] not in ",]":
            raise ValueError("a comma is missing")
    if _without_comment(text[1:]):
        raise ValueError("text after the list")
    return items


def _skip_comment(text: str) -> str:
    text = text.lstrip()
    if text.startswith("#"):
        return text.partition("\n")[2]
    return text
