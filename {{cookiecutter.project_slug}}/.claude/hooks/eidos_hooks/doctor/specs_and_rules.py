"""What cannot work in the specs and the rules, and what is unlikely to do as its writer meant."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from eidos_hooks import SPECS
from eidos_hooks.claude import calls
from eidos_hooks.claude.calls import COMMON_TOOLS
from eidos_hooks.doctor import FAULT, WARNING, Finding
from eidos_hooks.specs.documents import Rule
from eidos_hooks.specs.listing import RULES, Listing
from eidos_hooks.specs.rule_file import CONDITIONS, RuleFile
from eidos_hooks.specs.spec_file import LinkChecker, SpecFile
from eidos_hooks.util.files import BadFileError

RULE_ENDINGS = (".mdc", ".markdown", ".txt", ".yaml", ".yml")

# Keys that only describe a rule.
LABELS = (
    *("title", "name", "id", "description", "summary", "tldr", "tags", "category", "note", "notes"),
    *("author", "owner", "date", "created", "updated", "version", "source", "alwaysapply"),
)


# Habits from another syntax that still give a valid regular expression: what to search for in
# it, the problem, and the fix.
SLIPS = (
    (
        r"^/.*[ |\\].*/$|^/.+/[gim]{1,3}$",
        "the slashes around it must be in the text too",
        "Leave them out. To ignore case, start with (?i).",
    ),
    (
        r"^\||(?<!\\)\|(?:\||$)",
        "one of its alternatives is empty, so it matches any text",
        r"Remove the spare |, or write \| for the sign itself.",
    ),
    (
        r"\\\\(?:b|[sdw][+*])",
        "two backslashes match a backslash in the text",
        "Write one, and put the expression in single quotes.",
    ),
    (
        r"^[\w/-]*/\*\.\w+$",
        "this is a glob, where a regular expression belongs",
        "To match files, put it under `paths`.",
    ),
    (
        r"^[\w-]+(?:, [\w-]+)+$",
        "it matches only all of these words, with their commas",
        "For any one of them, join them with |.",
    ),
)


def findings(root: str) -> list[Finding]:
    rules = Listing(root, RULES)
    specs = Listing(root, SPECS)
    spec_paths = sorted(file.path for file in specs.files)
    checker = LinkChecker(root, spec_paths + [file.path for file in rules.files])
    found = list(_skipped(rules, specs))
    for path in sorted(file.path for file in rules.files) + spec_paths:
        try:
            if path.startswith(f"{RULES}/"):
                found += _doubts_of_rule(RuleFile(root, path))
            else:
                found += _doubts_of_spec(SpecFile(root, path), checker)
        except BadFileError as error:
            found.append(Finding(FAULT, error.problem, error.fix))
        except OSError as error:
            problem = f"{path}: {error.strerror}."
            found.append(Finding(FAULT, problem, "Make it a short text file."))
    return sorted(found, key=lambda finding: finding.level != FAULT)


def _warning(place: str, problem: str, fix: str) -> Finding:
    return Finding(WARNING, f"{place}: {problem}.", fix)


def _skipped(rules: Listing, specs: Listing) -> Iterator[Finding]:
    for path in sorted(rules.bad_links + specs.bad_links):
        problem = "this link leads outside the repository, or nowhere, so it is not read"
        yield _warning(path, problem, "Put the files inside the repository.")
    for path in sorted(rules.other_files):
        if path.lower().endswith(RULE_ENDINGS):
            yield _warning(path, "this file is not read", "If it is a rule, end its name in .md.")


def _doubts_of_spec(spec: SpecFile, checker: LinkChecker) -> Iterator[Finding]:
    dead = checker.dead_links(spec)
    for link in dead:
        problem = f"its Mapping names {link.path}, which matches nothing"
        fix = f"On line {link.line}, write the path from the repository's root."
        yield _warning(spec.path, problem, fix)
    is_alive = any(checker.matches_something(spec, link) for link in spec.mapping.links)
    if spec.mapping.line and not is_alive and not dead:
        problem = "its Mapping names no file, so the spec is never sent"
        fix = "List its files, one a line, as in `- src/pay/`, or remove the section."
        yield _warning(f"{spec.path}:{spec.mapping.line}", problem, fix)


def _doubts_of_rule(file: RuleFile) -> Iterator[Finding]:
    for entry in file.header.replaced:
        problem = f"{entry.key} comes again further down, and only that one counts"
        yield _warning(f"{file.path}:{entry.line}", problem, "Merge the two.")
    for key, entry in file.header.entries.items():
        place = f"{file.path}:{entry.line}"
        condition = CONDITIONS.get(key.lower())
        if condition == "tools":
            yield from _misspelt_tools(place, file.rule.tools)
            yield from _unfit_tools(place, file.rule)
        elif condition in ("pattern", "prompt"):
            for sign, problem, fix in SLIPS:
                if re.search(sign, str(entry.value)):
                    yield _warning(place, f"{key}: {problem}", fix)
        elif condition is None and key.lower() not in LABELS:
            yield _unknown_key(place, key)


def _unknown_key(place: str, key: str) -> Finding:
    if near := difflib.get_close_matches(key.lower(), CONDITIONS, n=1, cutoff=0.7):
        return _warning(place, f"{key} is ignored", f"Did you mean {CONDITIONS[near[0]]}?")
    problem = f"{key} is ignored, so the rule may match more than you meant"
    return _warning(place, problem, "The conditions are tools, paths, pattern and prompt.")


def _misspelt_tools(place: str, names: list[str]) -> Iterator[Finding]:
    """Tools come and go, so an unknown name is doubted only if it is much like a common one."""
    common = {tool.lower(): tool for tool in COMMON_TOOLS}
    for name in names:
        if name in common or name.endswith("*"):
            continue
        for near in difflib.get_close_matches(name, common, n=1, cutoff=0.65):
            yield _warning(place, f"there may be no tool {name}", f"Did you mean {common[near]}?")


def _unfit_tools(place: str, rule: Rule) -> Iterator[Finding]:
    """None of the rule's tools has what another of its conditions is tried on."""
    if rule.pattern and _names_only(rule, calls.WITHOUT_TEXT):
        problem = "these tools have no command or new text for `pattern`, so the rule is never sent"
        yield _warning(place, problem, "Remove `pattern`. To match files, use `paths`.")
    if rule.paths and _names_only(rule, calls.WITHOUT_PATH):
        problem = "these tools have no file for `paths`, so the rule is never sent"
        yield _warning(place, problem, "Remove `paths`.")


def _names_only(rule: Rule, tools: tuple[str, ...]) -> bool:
    return set(rule.tools) <= {tool.lower() for tool in tools}
