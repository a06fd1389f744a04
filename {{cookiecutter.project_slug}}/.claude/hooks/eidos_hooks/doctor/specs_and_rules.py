"""Finds what cannot work in the specs and rules, and what is unlikely to do as its writer meant."""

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

# A file with one of these endings was probably meant as a rule, but only .md files are read.
RULE_ENDINGS = (".mdc", ".markdown", ".txt", ".yaml", ".yml")

# These keys only describe a rule, so nobody expects them to have an effect.
LABELS = (
    *("title", "name", "id", "description", "summary", "tldr", "tags", "category", "note", "notes"),
    *("author", "owner", "date", "created", "updated", "version", "source", "alwaysapply"),
)


# These habits from another syntax still give a valid regular expression. Each row has a pattern
# that finds the habit in the user's expression, the problem, and the fix.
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
    """List the findings on all rules and specs of a project, with the faults first."""
    rules = Listing(root, RULES)
    specs = Listing(root, SPECS)
    rule_paths = [file.path for file in rules.files]
    spec_paths = sorted(file.path for file in specs.files)
    checker = LinkChecker(root, spec_paths + rule_paths)
    all_findings = list(_unread_files(rules, specs))
    for path in sorted(rule_paths) + spec_paths:
        try:
            if path.startswith(f"{RULES}/"):
                all_findings += _rule_warnings(RuleFile(root, path))
            else:
                all_findings += _spec_warnings(SpecFile(root, path), checker)
        except BadFileError as error:
            all_findings.append(Finding(FAULT, error.problem, error.fix))
        except OSError as error:
            problem = f"{path}: {error.strerror}."
            all_findings.append(Finding(FAULT, problem, "Make it a short text file."))
    return sorted(all_findings, key=lambda finding: finding.level != FAULT)


def _warning(place: str, problem: str, fix: str) -> Finding:
    return Finding(WARNING, f"{place}: {problem}.", fix)


def _unread_files(rules: Listing, specs: Listing) -> Iterator[Finding]:
    """Warn of links and files that look like rules or specs, but are not read."""
    for path in sorted(rules.bad_links + specs.bad_links):
        problem = "this link leads outside the repository, or nowhere, so it is not read"
        yield _warning(path, problem, "Put the files inside the repository.")
    for path in sorted(rules.other_files):
        if path.lower().endswith(RULE_ENDINGS):
            yield _warning(path, "this file is not read", "If it is a rule, end its name in .md.")


def _spec_warnings(spec: SpecFile, checker: LinkChecker) -> Iterator[Finding]:
    """Warn where a spec's Mapping names a path that matches nothing, or names no path at all."""
    dead_links = checker.dead_links(spec)
    for link in dead_links:
        problem = f"its Mapping names {link.path}, which matches nothing"
        fix = f"On line {link.line}, write the path from the repository's root."
        yield _warning(spec.path, problem, fix)
    has_live_link = any(checker.matches_something(spec, link) for link in spec.mapping.links)
    if spec.mapping.line and not has_live_link and not dead_links:
        problem = "its Mapping names no file, so the spec is never sent"
        fix = "List its files, one a line, as in `- src/pay/`, or remove the section."
        yield _warning(f"{spec.path}:{spec.mapping.line}", problem, fix)


def _rule_warnings(file: RuleFile) -> Iterator[Finding]:
    """Warn of the keys in a rule's front matter that probably do not do what was meant."""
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
            for slip, problem, fix in SLIPS:
                if re.search(slip, str(entry.value)):
                    yield _warning(place, f"{key}: {problem}", fix)
        elif condition is None and key.lower() not in LABELS:
            yield _unknown_key(place, key)


def _unknown_key(place: str, key: str) -> Finding:
    """Return the warning for a key that is no condition, and suggest a similar one if any."""
    if similar := difflib.get_close_matches(key.lower(), CONDITIONS, n=1, cutoff=0.7):
        return _warning(place, f"{key} is ignored", f"Did you mean {CONDITIONS[similar[0]]}?")
    problem = f"{key} is ignored, so the rule may match more than you meant"
    return _warning(place, problem, "The conditions are tools, paths, pattern and prompt.")


def _misspelt_tools(place: str, names: list[str]) -> Iterator[Finding]:
    """Warn of tools that are probably misspelt.

    Tools come and go, so an unknown name is doubted only if it is much like a common one.
    """
    common = {tool.lower(): tool for tool in COMMON_TOOLS}
    for name in names:
        if name in common or name.endswith("*"):
            continue
        for similar in difflib.get_close_matches(name, common, n=1, cutoff=0.65):
            yield _warning(
                place, f"there may be no tool {name}", f"Did you mean {common[similar]}?"
            )


def _unfit_tools(place: str, rule: Rule) -> Iterator[Finding]:
    """Warn if none of a rule's tools has the text or the file that another condition needs."""
    if rule.pattern and _names_only(rule, calls.WITHOUT_TEXT):
        problem = "these tools have no command or new text for `pattern`, so the rule is never sent"
        yield _warning(place, problem, "Remove `pattern`. To match files, use `paths`.")
    if rule.paths and _names_only(rule, calls.WITHOUT_PATH):
        problem = "these tools have no file for `paths`, so the rule is never sent"
        yield _warning(place, problem, "Remove `paths`.")


def _names_only(rule: Rule, tools: tuple[str, ...]) -> bool:
    """Tell whether all tools of a rule are among these."""
    return set(rule.tools) <= {tool.lower() for tool in tools}
