"""Reads the paths in a spec's Mapping: wiki links, Markdown links, backticks and bare words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks import prose

TITLE = r"""(?xi)
    [\W\d_]* mappings? [\W_]*           # With any numbering, emphasis or emoji.
    (?: (?<= [(:–—-] ) .* | (?<= [:–—-][ ] ) .* )?     # "Mapping (entry points)"
"""
# These count in a spec that has no heading with the plain title.
OTHER_TITLE = r"""(?xi)
    [\W\d_]*
    (?: (?: code | file | source | implementation ) [ ] mappings?
      | mappings? [ ] to [ ] (?: the [ ] )? (?: code | files | sources? | implementation ) )
    [\W_]*
"""
LONGER_TITLE = r"(?i)mapping\b"
BOLD_LINE = r"\*\*[^*]+\*\*:?"
BOLD_LEVEL = 7  # A line in bold serves as a heading, below all real ones.
MARKED_UP = r"""(?x)
      (?<!/) \[\[ (?P<wiki> (?: (?!\[\[) . ){1,500}? ) \]\] (?!\])
    | \[ (?P<label> (?: [^][] | \[ [^][]* \] ){0,500} ) \]
      \( (?P<target> (?: [^()] | \( [^()]* \) ){1,500} ) \)
    | ` (?P<code> [^`]{1,500} ) `
"""
# What starts an item: the marks of a quote, a list, a task or a table's row.
ITEM_START = r"\s*(?:(?:>|[-*+•]\s|\d+[.)]\s|\[[ xX]\]\s|\|)\s*)*"
DESCRIPTION_START = r"\s[-–—#|]+\s|:\s|\s\("
BETWEEN_WORDS = r"[,;]?\s+|[,;](?![^{]*\})"  # Not the comma of {ts,tsx}.
ENDS_LIKE_PATH = r"(?:\.[A-Za-z]\w{0,9}|[/\\*}])$"
LINE_REFERENCE = r"(?:#.*|::.*|:\d+(?:[-:]\d+)?)$"
NAME_WITH_HASH = r"[^.#]+#[^.#]*\.\w{1,5}"  # As in issue#12.md, where no anchor starts.
MOST_SECTIONS = 20
LONGEST_LINE = 5000


class Link:
    """A path or a glob, as it is written."""

    def __init__(self, path: str, line: int, *, is_wiki: bool = False, is_guess: bool) -> None:
        self.path = path.strip().replace("\\", "/").replace("\xa0", " ").replace("\0", "")
        self.line = line
        self.is_wiki = is_wiki  # It may name a note, and may leave out the .md of a file.
        # It may be any word, so it is no mistake if there is no such file.
        self.is_guess = is_guess


class Heading(NamedTuple):
    line: int
    level: int
    title: str


class Mapping:
    """The links in the section of that name, in the order of the text."""

    def __init__(self, text: str) -> None:
        self._lines = prose.without_fences(_without_comments(text))
        self._headings = list(_headings(self._lines))
        titled = self._titled(TITLE) or self._titled(OTHER_TITLE)
        self.line = 0  # Of the section's heading, if there is one.
        self.links: list[Link] = []
        if titled:
            # "### Mapping" in the Design, or a spec's own title, gives way to "## Mapping".
            levels = {heading.level for heading in titled}
            level = 2 if 2 in levels else min(levels)
            chosen = [heading for heading in titled if heading.level == level][:MOST_SECTIONS]
            self.line = chosen[0].line
            self.links = [link for heading in chosen for link in self._links_below(heading)]
            return
        # "Mapping of fields" is likely about something else, so only its wiki links count.
        longer = [each for each in self._headings if re.match(LONGER_TITLE, each.title)]
        for heading in longer[:MOST_SECTIONS]:
            self.links += [link for link in self._links_below(heading) if link.is_wiki]

    def _titled(self, title: str) -> list[Heading]:
        return [heading for heading in self._headings if re.fullmatch(title, heading.title)]

    def _links_below(self, heading: Heading) -> Iterator[Link]:
        end = len(self._lines) + 1
        for other in self._headings:
            if other.line > heading.line and other.level <= max(heading.level, 2):
                end = other.line
                break
        yield from _marked_up_links(heading.title, heading.line)
        for number in range(heading.line + 1, end):
            line = self._lines[number - 1][:LONGEST_LINE]
            item = re.sub(f"^{ITEM_START}", "", line).strip()
            yield from _links_in(item, number)


def _without_comments(text: str) -> str:
    """The lines keep their numbers."""
    return re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", lambda found: "\n" * found[0].count("\n"), text)


def _headings(lines: list[str]) -> Iterator[Heading]:
    previous = ""
    for number, line in enumerate(lines, 1):
        content = line.strip()[:200]
        if content.startswith("#"):
            title = content.lstrip("#")
            level = len(content) - len(title)
            is_tag = level == 1 and title[:1].isalnum() and not re.match(LONGER_TITLE, title)
            if not is_tag:  # As #todo and #12 are.
                yield Heading(number, level, title.strip())
        elif re.fullmatch(BOLD_LINE, content) and re.fullmatch(TITLE, content):
            yield Heading(number, BOLD_LEVEL, content)
        elif content.startswith(("---", "===")) and not content.strip("-=") and previous.isalpha():
            yield Heading(number - 1, 2, previous)  # A word that is underlined.
        previous = content


def _links_in(item: str, line: int) -> Iterator[Link]:
    """An item can mix the forms, as in "src/a.py, which has `charge()`"."""
    if not re.search(MARKED_UP, item):
        yield from _bare_links(item, line)
        return
    # A sign that is no path holds the place of each link, so that no other word comes first.
    plain = re.sub(MARKED_UP, " \N{BULLET} ", item).strip()
    yield from (link for link in _bare_links(plain, line) if _looks_like_path(link.path))
    yield from _marked_up_links(item, line)


def _marked_up_links(item: str, line: int) -> Iterator[Link]:
    for found in re.finditer(MARKED_UP, item):
        if found["wiki"]:
            path = found["wiki"].partition("|")[0].removesuffix("\\")  # A table escapes the bar.
            yield Link(_without_line(path), line, is_wiki=True, is_guess=False)
        elif found["code"]:
            comes_first = not item[: found.start()].strip("*_")
            is_certain = comes_first and _looks_like_path(found["code"])
            yield Link(_without_line(found["code"]), line, is_guess=not is_certain)
        elif re.match(r"\s*(?:[a-z]{2,}:|#)", found["target"]):  # An address, or an anchor.
            yield Link(found["label"].strip("`"), line, is_guess=True)
        else:
            yield Link(_target_path(found["target"]), line, is_guess=False)


def _target_path(target: str) -> str:
    path = re.sub(r"""\s+["'].*""", "", target).strip(" <>")  # Without the link's title.
    path = _without_line(path)
    if "%" in path:
        from urllib.parse import unquote

        return unquote(path)
    return path


def _bare_links(item: str, line: int) -> Iterator[Link]:
    head = re.split(DESCRIPTION_START, item)[0].strip(" |")
    words = [_without_punctuation(word) for word in head.split()]
    if not words:
        return
    starts_path = "/" in words[0] and not re.search(ENDS_LIKE_PATH, words[0])
    others_are_names = not any("/" in word[:-1] or word == "and" for word in words[1:])
    if starts_path and others_are_names and re.search(ENDS_LIKE_PATH, words[-1]):
        yield Link(" ".join(words), line, is_guess=False)  # docs/user guide.md
        return
    first, *others = [_without_punctuation(word) for word in re.split(BETWEEN_WORDS, item)]
    if _looks_like_path(first):
        yield Link(first, line, is_guess=False)
    elif len(words) == 1 and first:
        yield Link(first, line, is_guess=True)  # Makefile, or TBD.
    for word in others:
        if _looks_like_path(word):
            yield Link(word, line, is_guess=True)


def _without_punctuation(word: str) -> str:
    is_bold = word.startswith("**") and word.rstrip(":").endswith("**") and word[2:3] not in "/*"
    if is_bold:
        word = word.rstrip(":")[2:-2]
    word = word.rstrip(".,;:").strip("\"'“”‘’").rstrip(".,;:")
    is_in_brackets = word.startswith(("(", "<")) and word.endswith((")", ">")) and "." in word
    if is_in_brackets:
        word = word[1:-1]
    return _without_line(word)


def _without_line(path: str) -> str:
    """As src/a.py is of src/a.py:12 and src/a.py#L12. The # of C#/a.cs is part of its name."""
    folder, slash, name = path.rpartition("/")
    if re.fullmatch(NAME_WITH_HASH, name):
        return path
    return folder + slash + re.sub(LINE_REFERENCE, "", name)


def _looks_like_path(word: str) -> bool:
    is_something_else = "://" in word or word.lower() in ("n/a", "e.g", "i.e", "and/or")
    has_name = any(sign.isalnum() for sign in word)
    has_form = "/" in word or "\\" in word or re.search(ENDS_LIKE_PATH, _without_line(word))
    return has_name and bool(has_form) and not is_something_else
