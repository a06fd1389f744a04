"""Reads the part of YAML that configs and front matter use: top-level keys with a text or a list.

Values stay text, since only the reader of a key knows its type. Any other value becomes None.
"""

from __future__ import annotations

import json
import re

DOCUMENT_MARKS = ("---", "...")
BLOCK_MARKS = ("|", "|-", "|+", ">", ">-", ">+")
# A value without quotes that starts with one of these is no plain text in YAML.
SPECIAL_STARTS = (*"[]{}&*!|>%@`,", "- ", "? ")
# Word processors turn straight quotes into these. Each is given with the quotes that may close it.
CURLY_QUOTES = {"“": '”“"', "”": '”"', "„": '“”"', "‘": "’‘'", "’": "’'"}
QUOTES = ("'", '"', *CURLY_QUOTES)
SINGLE_QUOTED = r"'((?:[^']|'')*)'(?!')"  # Two quotes in a row stand for one.
END_OF_BARE_ITEM = r"[,\[\]{}]"


class Pair:
    """One key with its value.

    line      is the number of the key's line.
    written   has the text after the colon, and then the lines that continue it.
    """

    def __init__(self, key: str, line: int, after_colon: str) -> None:
        self.key = key
        self.line = line
        self.written = [after_colon]

    @property
    def value(self) -> str | list[str] | None:
        """Return the text or the list of texts, or None if the value is neither."""
        try:
            return _parse_value(self.written)
        except ValueError:
            return None


class FlatYaml:
    """A parsed document. No text raises an error: mistakes are listed for the caller to report.

    entries       has the pair of each key.
    replaced      has the pairs whose key comes again further down.
    stray_lines   has the numbers of the lines that belong to no key.
    """

    def __init__(self, text: str) -> None:
        self.entries: dict[str, Pair] = {}
        self.replaced: list[Pair] = []
        self.stray_lines: list[int] = []
        self._key_indentation = 0
        lines = text.replace("\N{NO-BREAK SPACE}", " ").split("\n")
        pair = None
        for number, line in enumerate(lines, 1):
            if pair and self._continues(pair, line):
                pair.written.append(line)
            elif not _has_no_data(line):
                pair = self._begin_pair(line, number)

    def _continues(self, pair: Pair, line: str) -> bool:
        """Tell whether a line belongs to the value of the pair above it."""
        content = line.strip()
        if not content:
            return True
        is_indented = _indentation(line) > self._key_indentation
        if is_indented and not _is_misplaced_key(pair, content):
            return True
        is_item_or_closing_bracket = content.startswith(("-", "]", "}"))
        return is_item_or_closing_bracket and not _has_no_data(line)

    def _begin_pair(self, line: str, number: int) -> Pair:
        """Start a pair at a line. A stray line gets one too, which takes the lines below it."""
        content = line.strip().replace(":\t", ": ", 1)
        written_key, colon, after_colon = f"{content} ".partition(": ")
        key = written_key.strip().strip("".join(QUOTES))
        pair = Pair(key, number, after_colon)
        if not colon:
            self.stray_lines.append(number)
            return pair
        if not self.entries or _indentation(line) < self._key_indentation:
            self._key_indentation = _indentation(line)
        if key in self.entries:
            self.replaced.append(self.entries[key])
        self.entries[key] = pair
        return pair


def front_matter(text: str, keys: tuple[str, ...]) -> tuple[str | None, str]:
    """Split a Markdown text into its header and its body. In both, lines keep their numbers.

    The header is "" if there is none, and None if it is never closed. Below a title, a line ---
    could be a ruler. There it opens a header only if that has one of the keys, which are given in
    lower case.
    """
    lines = text.split("\n")
    marks = [index for index, line in enumerate(lines) if line.rstrip() in DOCUMENT_MARKS]
    if not marks:
        return "", text
    is_closed = len(marks) > 1
    start = marks[0]
    end = marks[1] if is_closed else len(lines)
    title = "".join(lines[:start]).strip()
    if title:
        written_keys = {line.partition(":")[0].strip().lower() for line in lines[start:end]}
        is_in_code_example = "```" in title or "~~~" in title
        if is_in_code_example or written_keys.isdisjoint(keys):
            return "", text
    if not is_closed:
        return None, text
    header = [""] * start + lines[start:end]
    in_place_of_header = [""] * (end + 1 - start)
    body = lines[:start] + in_place_of_header + lines[end + 1 :]
    return "\n".join(header), "\n".join(body)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _has_no_data(line: str) -> bool:
    """Tell whether a line is empty, a comment, a directive or the mark between two documents."""
    is_directive = line.lstrip().startswith("%")
    return is_directive or _without_comment(line) in ("", *DOCUMENT_MARKS)


def _is_misplaced_key(pair: Pair, content: str) -> bool:
    """Tell whether an indented line is a key with a stray space before it.

    Below a value without quotes, `key: value` can be nothing else.
    """
    follows_plain_value = pair.written[0].lstrip()[:1].isalnum()
    key, colon, _ = content.partition(": ")
    return follows_plain_value and bool(colon) and key.isidentifier()


def _without_comment(text: str) -> str:
    """Remove the comment from a text that has no quotes, inside which # would start none."""
    # This runs on every line of the config at every event, and is quicker than a pattern.
    before_comment = f" {text}".partition(" #")[0]
    before_comment = before_comment.partition("\t#")[0]
    return before_comment.strip()


def _parse_value(written: list[str]) -> str | list[str]:
    after_colon = _without_comment(written[0])
    if after_colon in BLOCK_MARKS:
        separator = "\n" if after_colon.startswith("|") else " "
        return separator.join(line.strip() for line in written[1:]).strip()
    lines = [line.strip() for line in written if _without_comment(line)]
    if not lines:
        return ""
    is_block_list = not after_colon and all(line.startswith("- ") for line in lines)
    if is_block_list:
        items = [line.removeprefix("- ").strip() for line in lines]
        return [_parse_text([item]) for item in items]
    if lines[0].startswith("["):
        return _parse_inline_list("\n".join(lines))
    return _parse_text(lines)


def _parse_text(lines: list[str]) -> str:
    """Return the text, with or without quotes, that the lines hold, or raise a ValueError."""
    if lines[0].startswith(QUOTES):
        text, rest = _split_off_quoted(" ".join(lines))
        if _without_comment(rest):
            raise ValueError("text after the closing quote")
        return text
    text = " ".join(_without_comment(line) for line in lines)
    is_special = f"{text} ".startswith(SPECIAL_STARTS) and not _is_glob(text)
    has_key = ": " in f"{text} "
    if is_special or has_key:
        raise ValueError("YAML gives this another meaning")
    return text


def _is_glob(text: str) -> bool:
    """Tell whether a text is a bare glob such as *.py, which YAML refuses but people write."""
    return bool(re.match(r"[*!][^ ]*[./*]", text))


def _split_off_quoted(text: str) -> tuple[str, str]:
    """Return the value of the quoted text at the start, and what follows its closing quote."""
    opening = text[0]
    if opening == '"':
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
        return value, text[end:]
    if quoted := re.match(SINGLE_QUOTED, text):
        return quoted[1].replace("''", "'"), text[quoted.end() :]
    for closing in CURLY_QUOTES.get(opening, ""):
        value, is_closed, rest = text[1:].partition(closing)
        if is_closed:
            return value, rest
    raise ValueError("the quote is not closed")


def _parse_inline_list(text: str) -> list[str]:
    """Return the items of a list such as [a, 'b'], or raise a ValueError."""
    items: list[str] = []
    rest = text  # In each round, this starts with the bracket or the comma before an item.
    while not rest.startswith("]"):
        rest = _skip_comment(rest[1:])
        if rest.startswith(QUOTES):
            item, rest = _split_off_quoted(rest)
            items.append(item)
        elif not rest.startswith("]"):
            bare_item = re.split(END_OF_BARE_ITEM, rest, maxsplit=1)[0]
            items.append(_parse_text(bare_item.strip().split("\n")))
            rest = rest.removeprefix(bare_item)
        rest = _skip_comment(rest)
        if not rest.startswith((",", "]")):
            raise ValueError("a comma or the closing bracket is missing")
    if _without_comment(rest[1:]):
        raise ValueError("text after the list")
    return items


def _skip_comment(text: str) -> str:
    """Return the text without the white space and the one comment that it may start with."""
    text = text.lstrip()
    if text.startswith("#"):
        return text.partition("\n")[2]
    return text
