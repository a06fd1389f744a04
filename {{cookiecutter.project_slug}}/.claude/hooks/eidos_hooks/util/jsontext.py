"""Edits JSON as text, so that every byte that is not edited stays, and `remove` undoes `add`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from eidos_hooks.util.files import BadFileError

JsonPath = tuple[Union[str, int], ...]  # The keys and indexes that lead to a value.
DECODER = json.JSONDecoder()
BYTE_ORDER_MARK = "\ufeff"
SPACE = re.compile(rf"[ \t\r\n{BYTE_ORDER_MARK}]*")
STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
# What people do to JSON: a pattern that is sought outside the strings, the problem, and the fix.
MISTAKES = (
    (r"^(?:<{7}|={7}|>{7})", "conflict marker", "Finish the merge."),
    (r"//|/\*|#", "comment", "Remove it."),
    (r",\s*[\]}]", "trailing comma", "Remove it."),
    (r"'", "single quote", "Use double quotes."),
    (r"NaN|Infinity", "not a JSON value", "Write a number."),
)


class Member(NamedTuple):
    """An item of a list, or a key of an object with its value. The numbers are positions."""

    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """A text that is not JSON is a BadFileError, in which `consequence` comes before the fix."""

    def __init__(self, name: str, text: str, consequence: str = "") -> None:
        self.name = name
        self.text = text
        if SPACE.fullmatch(text):
            self.text += "{}\n"
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = FIRST_INDENT.search(text)
        self._indent = indented[1] if indented else "  "
        self._validate(consequence)

    def _validate(self, consequence: str) -> None:
        outside_strings = STRING.sub(lambda string: "_" * len(string[0]), self.text)
        mistakes = []
        for pattern, problem, fix in MISTAKES:
            if found := re.search(pattern, outside_strings, re.MULTILINE):
                mistakes.append((found.start(), problem, f"{consequence} {fix}".strip()))
        if mistakes:
            raise self._error_at(*min(mistakes))
        try:
            self.value()
        except json.JSONDecodeError as error:
            problem = f"not JSON ({error.msg.lower().removesuffix(' at')})"
            fix = f"{consequence} Correct it.".strip()
            raise BadFileError(self.name, error.lineno, problem, fix) from None
        except RecursionError:
            raise self._error_at(0, "nested too deeply", "Flatten it.") from None

    def value(self, place: JsonPath = ()) -> Any:
        value = json.loads(self.text.lstrip(BYTE_ORDER_MARK))
        for key in place:
            value = value[key]
        return value

    def error(self, place: JsonPath, problem: str, fix: str) -> BadFileError:
        """An error that names the line on which the value at this place starts."""
        return self._error_at(self._find(place), problem, fix)

    def _error_at(self, position: int, problem: str, fix: str) -> BadFileError:
        line = self.text.count("\n", 0, position) + 1
        return BadFileError(self.name, line, problem, fix)

    def duplicates(self) -> Iterator[BadFileError]:
        """An error for each key that its object has had before."""
        unvisited = [self._find(())]
        while unvisited:
            seen = set()
            for member in self._members(unvisited.pop()):
                if member.key in seen:
                    fix = "Only the last is read. Merge the two."
                    yield self._error_at(member.start, f"duplicate key {member.key!r}", fix)
                seen.add(member.key)
                unvisited.append(member.value_start)

    def add(self, place: JsonPath, value: Any, key: str | None = None) -> None:
        """Adds to the list at this place or, with a key, to the object.

        The new member goes in before the last one, so that no existing line needs a new comma.
        """
        opening = self._find(place)
        members = self._members(opening)
        if members:
            position = members[-1].start
            before = self.text[:position]
            gap = before.removeprefix(before.rstrip())
            addition = f"{self._spell(key, value, gap)},{gap}"
        else:
            position = opening + 1
            closing = self._gap_before_closing(opening)
            gap = closing + self._indent
            addition = gap + self._spell(key, value, gap) + closing
        self.text = self.text[:position] + addition + self.text[position:]

    def _spell(self, key: str | None, value: Any, gap: str) -> str:
        """A member's text. It takes several lines if the gap before it starts a new one."""
        if "\n" in gap:
            margin = gap.rpartition("\n")[2]
            text = json.dumps(value, indent=self._indent).replace("\n", self._newline + margin)
        else:
            text = json.dumps(value)
        return text if key is None else f"{json.dumps(key)}: {text}"

    def remove(self, place: JsonPath) -> None:
        """Removes a member, with the comma and the gap that only it needed."""
        opening = self._find(place[:-1])
        members = self._members(opening)
        index = [member.key for member in members].index(place[-1])
        start = members[index].start
        end = members[index].end
        if index + 1 < len(members):
            end = members[index + 1].start
        elif index > 0:
            start = members[index - 1].end
        else:
            start = opening + 1
            closing = self._gap_before_closing(opening)
            if self.text.startswith(closing, end):
                end += len(closing)
        self.text = self.text[:start] + self.text[end:]

    def _gap_before_closing(self, opening: int) -> str:
        """A new line with the margin of the line on which the container opens."""
        line = self.text[:opening].rpartition("\n")[2]
        margin = line.removesuffix(line.lstrip(" \t"))
        return self._newline + margin

    def _skip_space(self, position: int) -> int:
        space = SPACE.match(self.text, position)
        return space.end() if space else position

    def _find(self, place: JsonPath) -> int:
        """Where the value at a place starts. Of duplicate keys, the last counts."""
        position = self._skip_space(0)
        for key in place:
            starts = {member.key: member.value_start for member in self._members(position)}
            position = starts[key]
        return position

    def _members(self, opening: int) -> list[Member]:
        """Those of the container that opens here. Any other value has none."""
        if self.text[opening] not in "[{":
            return []
        members: list[Member] = []
        position = self._skip_space(opening + 1)
        while self.text[position] not in "]}":
            key: str | int = len(members)
            value_start = position
            if self.text[opening] == "{":
                key, key_end = DECODER.raw_decode(self.text, position)
                colon = self._skip_space(key_end)
                value_start = self._skip_space(colon + 1)
            _, end = DECODER.raw_decode(self.text, value_start)
            members.append(Member(key, position, value_start, end))
            position = self._skip_space(end)
            if self.text[position] == ",":
                position = self._skip_space(position + 1)
        return members
