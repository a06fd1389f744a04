"""Finds what is allowed in a rule, but is unlikely to do what its writer meant."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.claude import tool_names
from eidos_hooks.claude.calls import COMMON_TOOLS
from eidos_hooks.project.documents import Rule
from eidos_hooks.project.rule_file import CONDITIONS, RuleFile

# Keys that only describe a rule.
LABELS = (
    *("title", "name", "id", "description", "summary", "tldr", "tags", "category", "note", "notes"),
    *("author", "owner", "date", "created", "updated", "version", "source", "alwaysapply"),
)


class Doubt(NamedTuple):
    line: int
    problem: str
    fix: str


class Slip(NamedTuple):
    """A habit from another syntax that still gives a valid regular expression."""

    sign: str  # Is searched for in the expression.
    problem: str
    fix: str


SLIPS = (
    Slip(
        r"^/.*[ |\\].*/$|^/.+/[gim]{1,3}$",
        "the slashes around it must be in the text too",
        "Leave them out. To ignore case, start with (?i).",
    ),
    Slip(
        r"^\||(?<!\\)\|(?:\||$)",
        "one of its alternatives is empty, so it matches any text",
        r"Remove the spare |, or write \| for the sign itself.",
    ),
    Slip(
        r"\\\\(?:b|[sdw][+*])",
        "two backslashes match a backslash in the text",
        "Write one, and put the expression in single quotes.",
    ),
    Slip(
        r"^[\w/-]*/\*\.\w+$",
        "this is a glob, where a regular expression belongs",
        "To match files, put it under `paths`.",
    ),
    Slip(
        r"^[\w-]+(?:, [\w-]+)+$",
        "it matches only all of these words, with their commas",
        "For any one of them, join them with |.",
    ),
)


def find(file: RuleFile) -> Iterator[Doubt]:
    for entry in file.header.replaced:
        problem = f"{entry.key} comes again further down, and only that one counts"
        yield Doubt(entry.line, problem, "Merge the two.")
    for key, entry in file.header.entries.items():
        condition = CONDITIONS.get(key.lower())
        if condition == "tools":
            yield from _misspelt_tools(entry.line, file.rule.tools)
            yield from _unfit_tools(entry.line, file.rule)
        elif condition in ("pattern", "prompt"):
            for slip in SLIPS:
                if re.search(slip.sign, str(entry.value)):
                    yield Doubt(entry.line, f"{key}: {slip.problem}", slip.fix)
        elif condition is None and key.lower() not in LABELS:
            yield _unknown_key(entry.line, key)


def _unknown_key(line: int, key: str) -> Doubt:
    if near := difflib.get_close_matches(key.lower(), CONDITIONS, n=1, cutoff=0.7):
        return Doubt(line, f"{key} is ignored", f"Did you mean {CONDITIONS[near[0]]}?")
    problem = f"{key} is ignored, so the rule may match more than you meant"
    return Doubt(line, problem, "The conditions are tools, paths, pattern and prompt.")


def _misspelt_tools(line: int, names: list[str]) -> Iterator[Doubt]:
    """Tools come and go, so an unknown name is doubted only if it is much like a common one."""
    common = {tool.lower(): tool for tool in COMMON_TOOLS}
    for name in names:
        if name in common or name.endswith("*"):
            continue
        if near := difflib.get_close_matches(name, common, n=1, cutoff=0.65):
            yield Doubt(line, f"there may be no tool {name}", f"Did you mean {common[near[0]]}?")


def _unfit_tools(line: int, rule: Rule) -> Iterator[Doubt]:
    """None of the rule's tools has what another of its conditions is tried on."""
    if rule.pattern and _names_only(rule, tool_names.WITHOUT_TEXT):
        problem = "these tools have no command or new text for `pattern`, so the rule is never sent"
        yield Doubt(line, problem, "Remove `pattern`. To match files, use `paths`.")
    if rule.paths and _names_only(rule, tool_names.WITHOUT_PATH):
        problem = "these tools have no file for `paths`, so the rule is never sent"
        yield Doubt(line, problem, "Remove `paths`.")


def _names_only(rule: Rule, tools: tuple[str, ...]) -> bool:
    return set(rule.tools) <= {tool.lower() for tool in tools}
