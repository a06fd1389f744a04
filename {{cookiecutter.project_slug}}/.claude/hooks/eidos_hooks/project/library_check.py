"""What `doctor` says of the specs and the rules."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.claude.calls import COMMON_TOOLS
from eidos_hooks.project.links import LinkChecker
from eidos_hooks.project.listing import RULES, SPECS, Listing
from eidos_hooks.project.rule_file import CONDITIONS, RuleFile
from eidos_hooks.project.spec_file import SpecFile
from eidos_hooks.text.errors import BadFileError

# Keys that only describe a rule.
LABELS = ("title", "name", "description", "tldr", "tags", "author", "date", "alwaysapply")
MOST_WARNINGS = 50
RULE_ENDINGS = (".mdc", ".markdown", ".txt", ".yaml", ".yml")


class Finding(NamedTuple):
    is_fault: bool  # Otherwise a warning.
    problem: str
    fix: str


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
            found.append(Finding(True, error.problem, error.fix))
        except OSError as error:
            found.append(Finding(True, f"{path}: {error.strerror}.", "Make it a short text file."))
    return _without_flood(found)


def _without_flood(found: list[Finding]) -> list[Finding]:
    faults = [finding for finding in found if finding.is_fault]
    warnings = [finding for finding in found if not finding.is_fault]
    if len(warnings) > MOST_WARNINGS:
        problem = f"there are {len(warnings) - MOST_WARNINGS:,} more warnings"
        fix = "Mend those above first. The command `specs` lists every dead link."
        warnings[MOST_WARNINGS:] = [_warning(f"{SPECS}/", problem, fix)]
    return faults + warnings


def _warning(place: str, problem: str, fix: str) -> Finding:
    return Finding(False, f"{place}: {problem}.", fix)


def _skipped(rules: Listing, specs: Listing) -> Iterator[Finding]:
    for path in sorted(rules.bad_links + specs.bad_links):
        problem = "this link leads outside the repository, or nowhere, so it is not read"
        yield _warning(path, problem, "Put the files inside the repository.")
    for path in sorted(rules.other_files):
        if path.lower().endswith(RULE_ENDINGS):
            yield _warning(path, "this file is not read", "If it is a rule, end its name in .md.")


def _doubts_of_rule(file: RuleFile) -> Iterator[Finding]:
    for entry in file.header.replaced:
        problem = f"{entry.key} comes again further down, and only that one counts"
        yield _warning(f"{file.path}:{entry.line}", problem, "Merge the two.")
    has_condition = file.rule.needs_call or file.rule.prompt
    for key, entry in file.header.entries.items():
        place = f"{file.path}:{entry.line}"
        if key.lower() == "tools":
            yield from _misspelt_tools(place, file.rule.tools)
        if key.lower() in CONDITIONS or key.lower() in LABELS:
            continue
        if near := difflib.get_close_matches(key.lower(), CONDITIONS, 1, 0.7):
            yield _warning(place, f"{key} is ignored", f"Did you mean {CONDITIONS[near[0]]}?")
        elif not has_condition or key.lower().startswith(("exclude", "ignore", "include")):
            problem = f"{key} is ignored, so the rule may match more than you meant"
            yield _warning(place, problem, "The conditions are tools, paths, pattern and prompt.")


def _misspelt_tools(place: str, names: list[str]) -> Iterator[Finding]:
    """Tools come and go, so an unknown name is doubted only if it is much like a common one."""
    common = {tool.lower(): tool for tool in COMMON_TOOLS}
    for name in names:
        if name in common or name.endswith("*"):
            continue
        if near := difflib.get_close_matches(name, common, 1, 0.65):
            problem = f"there may be no tool {name}"
            yield _warning(place, problem, f"Did you mean {common[near[0]]}?")


def _doubts_of_spec(spec: SpecFile, checker: LinkChecker) -> Iterator[Finding]:
    verdict = checker.check(spec)
    for link in verdict.dead:
        problem = f"its Mapping names {link.path}, which matches nothing"
        fix = f"On line {link.line}, write the path from the repository's root."
        yield _warning(spec.path, problem, fix)
    if spec.mapping.line and not verdict.live and not verdict.dead:
        problem = "its Mapping names no file, so the spec is never sent"
        fix = "List its files, one a line, as in `- src/pay/`, or remove the section."
        yield _warning(f"{spec.path}:{spec.mapping.line}", problem, fix)
