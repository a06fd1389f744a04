"""Edits JSON as text, so that every byte that is not edited stays, and `remove` undoes `add`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from eidos_hooks.text.errors import BadFileError

Place = tuple[Union[str, int], ...]
DECODER = json.JSONDecoder()
SPACE = re.compile(r"[ \t\r\n\ufeff]*")
# What people do to JSON, found outside its strings: (pattern, problem, fix)
MISTAKES = (
    (r"^(?:<{7}|={7}|>{7})", "conflict marker", "Finish the merge"),
    (r"//|/\*|#", "comment", "Remove it"),
    (r",\s*[\]}]", "trailing comma", "Remove it"),
    (r"'", "single quote", "Use double quotes"),
    (r"NaN|Infinity", "not a JSON value", "Write a number"),
)
IGNORED = "Claude Code ignores the whole file."


class Member(NamedTuple):
    key: str | int
    start: int
    value: int  # Where the value starts, after any key.
    end: int


class Document:
    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text if text.strip(" \t\r\n\ufeff") else text + "{}\n"
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self.step = indented[1] if indented else "  "
        try:
            bare = re.sub(r'"(?:\\.|[^"\\\n])*"', lambda found: "_" * len(found[0]), self.text)
            mistakes = [
                (found.start(), problem, f"{IGNORED} {fix}.")
                for pattern, problem, fix in MISTAKES
                if (found := re.search(pattern, bare, re.MULTILINE))
            ]
            if mistakes:
                raise self._error(*min(mistakes))
            self.value()
        except json.JSONDecodeError as error:
            problem = f"not JSON ({error.msg.lower().removesuffix(' at')})"
            raise BadFileError(name, error.lineno, problem, f"{IGNORED} Correct it.") from None
        except RecursionError:
            raise self._error(0, "nested too deeply", "Flatten it.") from None

    def value(self) -> Any:
        return json.loads(self.text.lstrip("\ufeff"))

    def error(self, place: Place, problem: str, fix: str) -> BadFileError:
        return self._error(self._find(place), problem, fix)

    def _error(self, position: int, problem: str, fix: str) -> BadFileError:
        return BadFileError(self.name, self.text.count("\n", 0, position) + 1, problem, fix)

    def duplicates(self) -> Iterator[BadFileError]:
        todo = [self._find(())]
        while todo:
            seen = set()
            for member in self._members(todo.pop()):
                if member.key in seen:
                    fix = "Claude Code reads only the last. Merge the two."
                    yield self._error(member.start, f"duplicate key {member.key!r}", fix)
                seen.add(member.key)
                todo.append(member.value)

    def add(self, place: Place, value: Any, key: str | None = None) -> None:
        """Goes in before the last member, so that no existing line needs a new comma."""
        opening = self._find(place)
        members = self._members(opening)
        if members:
            at = members[-1].start
            gap = self.text[len(self.text[:at].rstrip()) : at]
            after = "," + gap
        else:
            at, after = opening + 1, self._closing(opening)
            gap = after + self.step
        if "\n" in gap:
            margin = self.newline + gap.rpartition("\n")[2]
            text = json.dumps(value, indent=self.step).replace("\n", margin)
        else:
            text = json.dumps(value)
        text = text if key is None else f"{json.dumps(key)}: {text}"
        self.text = self.text[:at] + ("" if members else gap) + text + after + self.text[at:]

    def remove(self, place: Place) -> None:
        opening = self._find(place[:-1])
        members = self._members(opening)
        index = [member.key for member in members].index(place[-1])
        start, end = members[index].start, members[index].end
        if index + 1 < len(members):
            end = members[index + 1].start
        elif index:
            start = members[index - 1].end
        else:
            start, closing = opening + 1, self._closing(opening)
            end += len(closing) if self.text.startswith(closing, end) else 0
        self.text = self.text[:start] + self.text[end:]

    def _closing(self, opening: int) -> str:
        """What comes before the closing bracket of a container that has lines of its own."""
        line = self.text[self.text.rfind("\n", 0, opening) + 1 : opening]
        return self.newline + line[: len(line) - len(line.lstrip(" \t"))]

    def _skip(self, position: int) -> int:
        found = SPACE.match(self.text, position)
        return found.end() if found else position

    def _find(self, place: Place) -> int:
        position = self._skip(0)
        for key in place:
            position = {member.key: member.value for member in self._members(position)}[key]
        return position

    def _members(self, opening: int) -> list[Member]:
        members: list[Member] = []
        position = self._skip(opening + 1)
        while self.text[opening] in "[{" and self.text[position] not in "]}":
            key: str | int = len(members)
            value = position
            if self.text[opening] == "{":
                key, colon = DECODER.raw_decode(self.text, position)
                value = self._skip(self._skip(colon) + 1)
            end = DECODER.raw_decode(self.text, value)[1]
            members.append(Member(key, position, value, end))
            position = self._skip(end)
            position = self._skip(position + 1) if self.text[position] == "," else position
        return members
