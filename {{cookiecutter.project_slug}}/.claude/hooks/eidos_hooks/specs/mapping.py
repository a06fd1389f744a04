"""Reads the paths in a spec's Mapping: wiki links, Markdown links, backticks and bare words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from eidos_hooks import prose

TITLE = r"""(?xi)
    [\W\d_]* mappings? [\W_]*           # With any numbering, emphasis or emoji.
    (?: (?<= [(:–—-] ) .* | (?<= [:–—-][ ] ) .* )?     # "Mapping (entry points)"
"""
# These titles count in a spec that has no heading with the plain one.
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
# An item may start with the marks of a quote, a list, a task or a table's row.
ITEM_START = r"\s*(?:(?:>|[-*+•]\s|\d+[.)]\s|\[[ xX]\]\s|\|)\s*)*"
DESCRIPTION_START = r"\s[-–—#|]+\s|:\s|\s\("
BETWEEN_WORDS = r"[,;]?\s+|[,;](?![^{]*\})"  # The comma of {ts,tsx} parts no words.
ENDS_LIKE_PATH = r"(?:\.[A-Za-z]\w{0,9}|[/\\*}])$"
LINE_REFERENCE = r"(?:#.*|::.*|:\d+(?:[-:]\d+)?)$"
NAME_WITH_HASH = r"[^.#]+#[^.#]*\.\w{1,5}"  # The # of issue#12.md starts no anchor.
COMMENT = r"(?s)<!--(?:(?!<!--).)*?-->"
URL_OR_ANCHOR = r"\s*(?:[a-z]{2,}:|#)"
LINK_TITLE = r"""\s+["'].*"""
MOST_SECTIONS = 20
LONGEST_LINE = 5000
LONGEST_HEADING = 200


class Link:
    """A path or a glob, as a Mapping has it on one of its lines.

    is_wiki    says that it stands in [[ ]]. It may then name a note, or leave out a file's .md.
    is_guess   says that it may be any word, so it is no mistake if there is no such file.
    """

    def __init__(self, path: str, line: int, *, is_wiki: bool = False, is_guess: bool) -> None:
        path = path.strip().replace("\\", "/")
        self.path = path.replace("\N{NO-BREAK SPACE}", " ").replace("\0", "")
        self.line = line
        self.is_wiki = is_wiki
        self.is_guess = is_guess


class Heading(NamedTuple):
    line: int
    level: int
    title: str


class Mapping:
    """The section of a spec that names the files which the spec is about.

    line    is the number of the section's heading, or 0 if the spec has no such section.
    links   are in the order of the text.
    """

    def __init__(self, text: str) -> None:
        self._lines = prose.without_fences(_without_comments(text))
        self._headings = list(_headings(self._lines))
        sections = self._mapping_headings()
        self.line = sections[0].line if sections else 0
        self.links = [link for heading in sections for link in self._links_below(heading)]
        if not sections:
            self.links = self._wiki_links_below_longer_titles()

    def _mapping_headings(self) -> list[Heading]:
        """List the headings that open a Mapping.

        "### Mapping" within another section, or the spec's own title, gives way to "## Mapping".
        """
        titled = self._titled(TITLE) or self._titled(OTHER_TITLE)
        if not titled:
            return []
        levels = {heading.level for heading in titled}
        level = 2 if 2 in levels else min(levels)
        return [heading for heading in titled if heading.level == level][:MOST_SECTIONS]

    def _titled(self, pattern: str) -> list[Heading]:
        return [heading for heading in self._headings if re.fullmatch(pattern, heading.title)]

    def _wiki_links_below_longer_titles(self) -> list[Link]:
        """List the wiki links below titles such as "Mapping of fields".

        Such a section is likely about something else, so its other words do not count.
        """
        headings = [heading for heading in self._headings if re.match(LONGER_TITLE, heading.title)]
        links = []
        for heading in headings[:MOST_SECTIONS]:
            links += [link for link in self._links_below(heading) if link.is_wiki]
        return links

    def _links_below(self, heading: Heading) -> Iterator[Link]:
        yield from _marked_up_links(heading.title, heading.line)
        for number in range(heading.line + 1, self._end_of_section(heading)):
            line = self._lines[number - 1][:LONGEST_LINE]
            item = re.sub(f"^{ITEM_START}", "", line).strip()
            yield from _links_in(item, number)

    def _end_of_section(self, heading: Heading) -> int:
        """Return the number of the first line after a section. A "##" ends even that of a "#"."""
        for other in self._headings:
            if other.line > heading.line and other.level <= max(heading.level, 2):
                return other.line
        return len(self._lines) + 1


def _without_comments(text: str) -> str:
    """Remove HTML comments, but not their line ends, so that the lines keep their numbers."""
    return re.sub(COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)


def _headings(lines: list[str]) -> Iterator[Heading]:
    previous = ""
    for number, line in enumerate(lines, 1):
        content = line.strip()[:LONGEST_HEADING]
        is_underline = content.startswith(("---", "===")) and not content.strip("-=")
        if content.startswith("#"):
            title = content.lstrip("#")
            level = len(content) - len(title)
            is_tag = level == 1 and title[:1].isalnum() and not re.match(LONGER_TITLE, title)
            if not is_tag:  # #todo and #12 are tags.
                yield Heading(number, level, title.strip())
        elif re.fullmatch(BOLD_LINE, content) and re.fullmatch(TITLE, content):
            yield Heading(number, BOLD_LEVEL, content)
        elif is_underline and previous.isalpha():
            yield Heading(number - 1, 2, previous)
        previous = content


def _links_in(item: str, line: int) -> Iterator[Link]:
    """Yield the links of an item, which can mix forms, as in "src/a.py, which has `charge()`"."""
    if not re.search(MARKED_UP, item):
        yield from _bare_links(item, line)
        return
    # A bullet holds the place of each link, so that the word after it does not count as the first.
    plain = re.sub(MARKED_UP, " \N{BULLET} ", item).strip()
    for link in _bare_links(plain, line):
        if _looks_like_path(link.path):
            yield link
    yield from _marked_up_links(item, line)


def _marked_up_links(item: str, line: int) -> Iterator[Link]:
    """Yield an item's wiki links, Markdown links and texts in backticks."""
    for match in re.finditer(MARKED_UP, item):
        if match["wiki"]:
            without_alias = match["wiki"].partition("|")[0]
            path = without_alias.removesuffix("\\")  # In a table, the bar is escaped.
            yield Link(_without_line_reference(path), line, is_wiki=True, is_guess=False)
        elif match["code"]:
            comes_first = not item[: match.start()].strip("*_")
            is_certain = comes_first and _looks_like_path(match["code"])
            yield Link(_without_line_reference(match["code"]), line, is_guess=not is_certain)
        elif re.match(URL_OR_ANCHOR, match["target"]):
            yield Link(match["label"].strip("`"), line, is_guess=True)
        else:
            yield Link(_target_path(match["target"]), line, is_guess=False)


def _target_path(target: str) -> str:
    """Return the path that stands in the round brackets of a Markdown link."""
    path = re.sub(LINK_TITLE, "", target).strip(" <>")
    return unquote(_without_line_reference(path))


def _bare_links(item: str, line: int) -> Iterator[Link]:
    """Yield the paths among an item's plain words. Only one that starts the item is certain."""
    before_description = re.split(DESCRIPTION_START, item)[0].strip(" |")
    opening_words = [_without_punctuation(word) for word in before_description.split()]
    if not opening_words:
        return
    if _is_path_with_spaces(opening_words):
        yield Link(" ".join(opening_words), line, is_guess=False)
        return
    first, *others = [_without_punctuation(word) for word in re.split(BETWEEN_WORDS, item)]
    if _looks_like_path(first):
        yield Link(first, line, is_guess=False)
    elif len(opening_words) == 1 and first:
        yield Link(first, line, is_guess=True)  # The word may be Makefile, or TBD.
    for word in others:
        if _looks_like_path(word):
            yield Link(word, line, is_guess=True)


def _is_path_with_spaces(words: list[str]) -> bool:
    """Tell whether the words make one path together, as those of docs/user guide.md do."""
    starts_unfinished_path = "/" in words[0] and not re.search(ENDS_LIKE_PATH, words[0])
    has_second_path = any("/" in word[:-1] or word == "and" for word in words[1:])
    ends_path = bool(re.search(ENDS_LIKE_PATH, words[-1]))
    return starts_unfinished_path and not has_second_path and ends_path


def _without_punctuation(word: str) -> str:
    """Remove the bold type, quotes, brackets and punctuation around a word."""
    without_colon = word.rstrip(":")
    is_between_stars = word.startswith("**") and without_colon.endswith("**")
    starts_like_glob = word[2:3] in "/*"
    if is_between_stars and not starts_like_glob:
        word = without_colon[2:-2]
    word = word.rstrip(".,;:")
    word = word.strip("\"'“”‘’")
    word = word.rstrip(".,;:")  # Punctuation can also stand inside the quotes.
    is_in_brackets = word.startswith(("(", "<")) and word.endswith((")", ">")) and "." in word
    if is_in_brackets:
        word = word[1:-1]
    return _without_line_reference(word)


def _without_line_reference(path: str) -> str:
    """Make src/a.py of src/a.py:12 and src/a.py#L12. The # of C#/a.cs is part of its name."""
    folder, slash, name = path.rpartition("/")
    if re.fullmatch(NAME_WITH_HASH, name):
        return path
    return folder + slash + re.sub(LINE_REFERENCE, "", name)


def _looks_like_path(word: str) -> bool:
    is_something_else = "://" in word or word.lower() in ("n/a", "e.g", "i.e", "and/or")
    has_name = any(character.isalnum() for character in word)
    if is_something_else or not has_name:
        return False
    has_separator = "/" in word or "\\" in word
    return has_separator or bool(re.search(ENDS_LIKE_PATH, _without_line_reference(word)))
