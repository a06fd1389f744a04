"""Finds the logs, traces and other output of programs in a message.

A line counts by how it begins. A time or a word such as ERROR further on proves nothing, since
contracts, tables and code have those too. Nor does repetition, which a contract also has.
"""

from __future__ import annotations

import collections
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LEAST_LINES = 8
LONGEST_GAP = 40  # Other lines in a row that a log may hold, such as the source of a failed test.
MOST_REMARKS = 10
SAMPLE = 200  # The characters of a line that are looked at.

LEVEL = r"""
    (?: TRACE | DEBUG | INFO | NOTICE | WARN(?:ING)? | ERR(?:OR)? | FATAL | CRITICAL
      | PASS(?:ED)? | FAIL(?:ED)? | SKIPPED ) \b (?! [ ]= )
"""
# In the minutes of a meeting, a speaker's name follows.
TIME = r"""
    (?: \d{4}-\d\d-\d\dT )? \d\d?:\d\d:\d\d
    (?! \]? [ ] (?! Error | Warn | Info | Debug ) (?: [ ]? [A-Z][a-z]+ ){1,2} : )
"""
# What may stand before those: anything but a plain word, or the name of a day or a month.
FIELD = r"(?: (?= \S* [^\sA-Za-z] ) \S+ | [A-Z][a-z]{2} (?= [ ]+ [\dA-Z] ) ) \s+"
LIST_OR_TABLE = r"\s* (?: [-*|] | \d{1,3}[.)] ) [ ]"
OUTPUT = (
    # A log.
    rf"\s* (?: {FIELD} ){{0,4}} [\[(<]? (?: {TIME} | {LEVEL} )",
    r'\[ [ ]* \d+\.\d{3} | \{ [ ]? "@? (?: time | timestamp | ts ) "',
    r'.* \b level "? [=:] [ ]? "? (?i: trace | debug | info | warn | error | fatal | \d0, )',
    r".* \b (?: GET | POST | PUT | DELETE ) [ ] /\S* [ ] (?: HTTP/ | \d{3} [ ] .* \d )",
    # A trace.
    r'\s* (?: at [ ] \S+ .* [:(] | File [ ] " | Traceback | Caused [ ] by )',
    r"\s* \#\d+ \s+ (?: 0x | [/\[] | \d+\.\d | DONE | \S+\( ) | \S+ [ ]@[ ] \S+ :\d",
    r"\s+ \S+ \.[a-z]{1,4} :\d+ (?: : | [ ]\+0x )",
    # A compiler or a linter.
    r".* \.[a-z]{1,4} [:(] [\d:,]+ \)? (?: : | [ ]- ) [ ]? (?: error | warning | note | in[ ] )",
    r"\S+ \.[a-z]{1,4} : [\d:]+ [ ]? [A-Z]+\d | \s* --> [ ] \S+ :\d",
    r"\s* (?: error | warning ) \b .{0,9} : | \s+ \d+:\d+ \s+ (?: error | warning )",
    # A test runner.
    r"E [ ]{3} | _{3,} [ ] | \S+ \.py [ ] [.FEsx]+ \s+ \[ | \s+ (?: ● | [✓✕] [ ] .* \d [ ]? m?s )",
    r"(?: test [ ] \S+ | \w+ [ ] \( [\w.]+ \) ) [ ] \.\.\.",
    r"\s* (?: === [ ] RUN | --- [ ] (?: FAIL | PASS ) ) | (?: not [ ] )? ok [ ] \d+ [ ] -",
    # A tool that installs or builds.
    r"npm [ ] (?: warn | error | notice | http | WARN | ERR ) | (?: Get | Hit ) :\d | >[ ]Task[ ]:",
    r"Collecting [ ] \S+ \s* $ | Requirement [ ] already [ ] satisfied:",
    r"\s* (?: Downloading | Compiling | Unpacking | Setting [ ] up ) [ ] \S+ [ ] (?: v\d | \( )",
    r"\S+ : [ ] (?: Still [ ] \w+ | Creating | Destroying | Refreshing [ ] state ) \.\.\.",
)
WORD = r"""[("'`*]* (?: [^\W\d_] | ['’，。、：-] )+ [)"'`*.,:;!?]*"""


def split(text: str) -> Iterator[tuple[bool, str]]:
    """The text in runs of whole lines, each with whether it is output."""
    lines = text.splitlines(keepends=True)
    done = 0
    for run in _runs(lines) if len(lines) >= LEAST_LINES else []:
        for log in _without_remarks(run, lines):
            yield False, "".join(lines[done : log.start])
            yield True, "".join(lines[log.start : log.stop])
            done = log.stop
    yield False, "".join(lines[done:])


def _runs(lines: list[str]) -> list[list[int]]:
    """The numbers of the lines of output, in groups that stand close together."""
    output = re.compile(f"(?x) (?! {LIST_OR_TABLE} ) (?: {'|'.join(OUTPUT)} )")
    runs: list[list[int]] = []
    for number, line in enumerate(lines):
        if output.match(line, 0, SAMPLE):
            if not runs or number - runs[-1][-1] > LONGEST_GAP + 1:
                runs.append([])
            runs[-1].append(number)
    return [run for run in runs if len(run) >= LEAST_LINES]


def _without_remarks(run: list[int], lines: list[str]) -> Iterator[range]:
    """A person may have written between two logs. A text that only cites some output is no log."""
    repeats = collections.Counter(lines[run[0] : run[-1]])
    gaps = (range(before + 1, after) for before, after in zip(run, run[1:]))
    written = ([n for n in gap if repeats[lines[n]] == 1 and _is_prose(lines[n])] for gap in gaps)
    remarks = sorted(filter(None, written), key=lambda x: -sum(len(lines[n]) for n in x))
    if sum(map(len, remarks[MOST_REMARKS:])) > len(run):
        return
    start = run[0]
    for remark in sorted(remarks[:MOST_REMARKS]):
        yield range(start, remark[0])
        start = remark[-1] + 1
    yield range(start, run[-1] + 1)


def _is_prose(line: str) -> bool:
    """It is not indented, and has more words than anything else."""
    fields = line[:SAMPLE].split()
    words = [field for field in fields if re.fullmatch(WORD, field, re.VERBOSE)]
    return not line[:1].isspace() and 2 * len(words) > len(fields)
