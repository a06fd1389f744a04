"""What `doctor` says of the specs and the rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.project import rule_doubts
from eidos_hooks.project.links import LinkChecker
from eidos_hooks.project.listing import RULES, SPECS, Listing
from eidos_hooks.project.rule_file import RuleFile
from eidos_hooks.project.spec_file import SpecFile
from eidos_hooks.text.errors import BadFileError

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
            found.append(Finding(is_fault=True, problem=error.problem, fix=error.fix))
        except OSError as error:
            problem = f"{path}: {error.strerror}."
            found.append(Finding(is_fault=True, problem=problem, fix="Make it a short text file."))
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
    return Finding(is_fault=False, problem=f"{place}: {problem}.", fix=fix)


def _skipped(rules: Listing, specs: Listing) -> Iterator[Finding]:
    for path in sorted(rules.bad_links + specs.bad_links):
        problem = "this link leads outside the repository, or nowhere, so it is not read"
        yield _warning(path, problem, "Put the files inside the repository.")
    for path in sorted(rules.other_files):
        if path.lower().endswith(RULE_ENDINGS):
            yield _warning(path, "this file is not read", "If it is a rule, end its name in .md.")


def _doubts_of_rule(file: RuleFile) -> Iterator[Finding]:
    for doubt in rule_doubts.find(file):
        yield _warning(f"{file.path}:{doubt.line}", doubt.problem, doubt.fix)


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
