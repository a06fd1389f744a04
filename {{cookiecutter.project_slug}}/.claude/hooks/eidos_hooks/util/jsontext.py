"""Edits JSON as text, so that every byte that is not edited stays, and `remove` undoes `add`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from eidos_hooks import JsonPath
from eidos_hooks.util.files import BadFileError

DECODER = json.JSONDecoder()
BYTE_ORDER_MARK = "\ufeff"
SPACE = re.compile(rf"[ \t\r\n{BYTE_ORDER_MARK}]*")
STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
# Each common mistake has a pattern that is searched for outside the strings, a name and a fix.
MISTAKES = (
    (r"^(?:<{7}|={7}|>{7})", "conflict marker", "Finish the merge."),
    (r"//|/\*|#", "comment", "Remove it."),
    (r",\s*[\]}]", "trailing comma", "Remove it."),
    (r"'", "single quote", "Use double quotes."),
    (r"NaN|Infinity", "not a JSON value", "Write a number."),
)


class Member(NamedTuple):
    """An item of a list, or a key of an object with its value, and its positions in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """The text of a JSON file, which can be read and edited. An empty one counts as {}.

    A text that is not JSON raises a BadFileError. Its message has the sentence `consequence`
    between the problem and the fix.
    """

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
            if match := re.search(pattern, outside_strings, re.MULTILINE):
                mistakes.append((match.start(), problem, fix))
        if mistakes:
            position, problem, fix = min(mistakes)
            raise self._error_at(position, problem, f"{consequence} {fix}".strip())
        try:
            self.value()
        except json.JSONDecodeError as error:
            reason = error.msg.lower().removesuffix(" at")
            problem = f"not JSON ({reason})"
            fix = f"{consequence} Correct it.".strip()
            raise BadFileError(self.name, error.lineno, problem, fix) from None
        except RecursionError:
            raise self._error_at(0, "nested too deeply", "Flatten it.") from None

    def value(self, place: JsonPath = ()) -> Any:
        """Return the parsed value at a place, by default the whole document."""
        value = json.loads(self.text.lstrip(BYTE_ORDER_MARK))
        for key in place:
            value = value[key]
        return value

    def error(self, place: JsonPath, problem: str, fix: str) -> BadFileError:
        """Make an error that names the line on which the value at a place starts."""
        return self._error_at(self._position_of(place), problem, fix)

    def _error_at(self, position: int, problem: str, fix: str) -> BadFileError:
        line = self.text.count("\n", 0, position) + 1
        return BadFileError(self.name, line, problem, fix)

    def duplicates(self) -> Iterator[BadFileError]:
        """Yield an error for each key that comes a second time in its object."""
        unvisited = [self._position_of(())]
        while unvisited:
            seen = set()
            for member in self._members(unvisited.pop()):
                if member.key in seen:
                    fix = "Only the last is read. Merge the two."
                    yield self._error_at(member.start, f"duplicate key {member.key!r}", fix)
                seen.add(member.key)
                unvisited.append(member.value_start)

    def add(self, place: JsonPath, value: Any, key: str | None = None) -> None:
        """Add a value to the list at a place or, with a key, to the object there.

        The new member goes in before the last one, so that no existing line needs a new comma.
        """
        opening = self._position_of(place)
        members = self._members(opening)
        if members:
            position = members[-1].start
            before = self.text[:position]
            gap = before.removeprefix(before.rstrip())
            addition = f"{self._format_member(key, value, gap)},{gap}"
        else:
            position = opening + 1
            closing = self._gap_before_closing(opening)
            gap = closing + self._indent
            addition = gap + self._format_member(key, value, gap) + closing
        self.text = self.text[:position] + addition + self.text[position:]

    def _format_member(self, key: str | None, value: Any, gap: str) -> str:
        """Return a member's text. It takes several lines if the gap before it has a line end."""
        if "\n" in gap:
            margin = gap.rpartition("\n")[2]
            indented = json.dumps(value, indent=self._indent)
            text = indented.replace("\n", self._newline + margin)
        else:
            text = json.dumps(value)
        return text if key is None else f"{json.dumps(key)}: {text}"

    def remove(self, place: JsonPath) -> None:
        """Remove the member at a place, with the comma and the gap that only it needed."""
        opening = self._position_of(place[:-1])
        members = self._members(opening)
        keys = [member.key for member in members]
        index = keys.index(place[-1])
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
        """Return a line end, and the indentation of the line on which a list or object opens."""
        line = self.text[:opening].rpartition("\n")[2]
        margin = line.removesuffix(line.lstrip(" \t"))
        return self._newline + margin

    def _skip_space(self, position: int) -> int:
        space = SPACE.match(self.text, position)
        return space.end() if space else position

    def _position_of(self, place: JsonPath) -> int:
        """Return the position of the value at a place. Of duplicate keys, the last counts."""
        position = self._skip_space(0)
        for key in place:
            starts = {member.key: member.value_start for member in self._members(position)}
            position = starts[key]
        return position

    def _members(self, opening: int) -> list[Member]:
        """List the members of the list or object at a position. Any other value has none."""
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
