"""Reads a rule. What could never match, or would match far more than was meant, is an error."""

from __future__ import annotations

import os
import re

from eidos_hooks import prose
from eidos_hooks.specs import globs
from eidos_hooks.specs.documents import Rule
from eidos_hooks.util import files, fitting, flatyaml
from eidos_hooks.util.files import BadFileError

TEXT_LIMIT = 8000
# Each key in lower case, with the condition that it sets. Other tools have other names for paths.
CONDITIONS = {
    "tools": "tools",
    "paths": "paths",
    "files": "paths",
    "globs": "paths",
    "applyto": "paths",
    "pattern": "pattern",
    "prompt": "prompt",
}
# Keys that were surely meant as a condition. To ignore one would widen the rule.
MISTAKEN_KEYS = {
    **dict.fromkeys(("tool", "matcher"), "tools"),
    **dict.fromkeys(("path", "file", "glob", "apply_to", "apply-to", "appliesto"), "paths"),
    **dict.fromkeys(("patterns", "regex"), "pattern"),
    "prompts": "prompt",
}
KNOWN_KEYS = (*CONDITIONS, *MISTAKEN_KEYS)
QUOTE = "Put each value in single quotes, and write a list as ['a', 'b']."
ONE_OF_SEVERAL = r"""(?x)
    (?: \\.
      | \{ (?: [^{}] | \{ [^{}]* \} )* \}       # A comma in braces or in brackets parts nothing.
      | \[ [^][]* \]
      | [^,;|\n]
    )+
"""
# A name can have spaces, so one parts two globs only if the first is plainly complete.
COMPLETE_GLOB = r".*(?:[^*]\*+|\*\*|/|\}|\.[A-Za-z]\w{0,9})|\*\*/[A-Z]\w+file"
WINDOWS_SEPARATOR = r"\\(?:\w|\*[*.]|$)"
REGULAR_EXPRESSION = r"^\^|\$$|\.[*+]\\\."
# Other ways to write {ts,tsx}, which a glob takes to the letter.
MISWRITTEN_CHOICE = r"""(?x)
      [({] [^(){}|]* \|                         # *.(ts|tsx)
    | \*\. (?: \[ \w\w+ , | \( \w+ , )          # *.[ts,tsx]
    | \*\. \{ (?: \w+ \} | [^{}]* $ )           # *.{ts} and *.{ts,tsx
"""
STARTS_OUTSIDE = r"~/|\.\./|[A-Za-z]:[/\\]|/Users/[\w.-]+/[\w.-]+/|\$\{?[A-Z_]+\}?/"
BARE_EXTENSION = r"\.(?:[jt]sx?|py|rb|go|rs|java|kt|cs|cpp|c|h|php|sh|sql|md|css|html|json|ya?ml)"
ANY_TOOL = ("all", "any")


class BadValueError(ValueError):
    def __init__(self, problem: str, fix: str = QUOTE) -> None:
        super().__init__(problem)
        self.fix = fix


class RuleFile:
    """A rule that cannot work is a BadFileError, and a file that cannot be read an OSError."""

    def __init__(self, root: str, path: str) -> None:
        text = files.read_text(os.path.join(root, path))
        self.path = path
        self._root = root
        header, body = flatyaml.front_matter(text, KNOWN_KEYS)
        if header is None:
            raise self._error(1, "the front matter has no end", "Close it with a line ---.")
        self.header = flatyaml.FlatYaml(header)
        if self.header.stray_lines:
            line = self.header.stray_lines[0]
            raise self._error(line, "this line has no key", "Write it as `key: value`.")
        if not self.header.entries:
            self._refuse_conditions_in(body)
        body = re.sub(r"\n{4,}", "\n\n", body).strip()  # The gap where the header was.
        self.rule = Rule(path, fitting.digest(text), fitting.clip(body, TEXT_LIMIT))
        for entry in self.header.entries.values():
            try:
                self._set_condition(entry)
            except BadValueError as error:
                raise self._error(entry.line, f"{entry.key}: {error}", error.fix) from None
        if not body:
            raise self._error(1, "the rule has no text", "Write it below the front matter.")

    def _error(self, line: int, problem: str, fix: str) -> BadFileError:
        return BadFileError(self.path, line, problem, fix)

    def _refuse_conditions_in(self, body: str) -> None:
        """With a mark missing or mistyped, the conditions would pass for the rule's text."""
        for number, line in enumerate(prose.without_fences(body)[:6], 1):
            key = re.match(r"\s*(\w+)(?::| =)", line)
            if key and (key[1] in CONDITIONS or key[1] == "applyTo"):
                fix = "Put a line of three hyphens, ---, above and below the `key: value` lines."
                raise self._error(number, f"{key[1]} stands outside the front matter", fix)

    def _set_condition(self, entry: flatyaml.Pair) -> None:
        key = entry.key.lower()
        if key in MISTAKEN_KEYS:
            raise BadValueError("this is no condition", f"Rename it to {MISTAKEN_KEYS[key]}.")
        condition = CONDITIONS.get(key)
        if condition == "tools":
            self.rule.tools += _tools(_items(entry))
        elif condition == "paths":
            self.rule.paths += _paths(_items(entry), self._root)
        elif condition == "pattern":
            self.rule.pattern = _expression(entry, flags="")
        elif condition == "prompt":
            self.rule.prompt = _expression(entry, flags="(?i)")


def _items(entry: flatyaml.Pair) -> list[str]:
    value = entry.value
    items = [value] if isinstance(value, str) else value
    if not items or not all(item.strip(" ,;|") for item in items):
        raise BadValueError("the value is empty, or is no text or list in YAML")
    return items


def _tools(items: list[str]) -> list[str]:
    written = " ".join(items)
    if permission := re.search(r"(\w+)\(", written):
        tool = permission[1]
        fix = f"Write `tools: [{tool}]`, with files under `paths` or a command as `pattern`."
        raise BadValueError(f"{tool}(…) is a permission, and no tool's name", fix)
    if written.lower() in ANY_TOOL:
        return ["*"]
    names = re.findall(r"[^\s,;|/]+", written.lower().replace(".*", "*"))
    for name in names:
        if not re.fullmatch(r"[\w.:-]*\*?", name):
            fix = "Write names such as [Edit, Write]. Only the end of one can be a *."
            raise BadValueError(f"{name} is no tool's name", fix)
    # As in a permission, the name of an MCP server stands for all of its tools.
    servers = [name for name in names if name.startswith("mcp__") and name.count("__") == 1]
    return names + [f"{server}__*" for server in servers]


def _paths(items: list[str], root: str) -> list[globs.Glob]:
    found = []
    for item in items:
        if re.search(MISWRITTEN_CHOICE, item):
            fix = "Write a choice as '*.{ts,tsx}', and one ending as '*.ts'."
            raise BadValueError(f"{item} would be taken to the letter", fix)
        for pattern in _patterns(item):
            found += _globs(pattern, root)
    if not any(glob.includes for glob in found):
        fix = "Put '*.*', or what it is for, before them."
        raise BadValueError("it only leaves files out", fix)
    return found


def _patterns(item: str) -> list[str]:
    """One text can hold several, with commas between them, or only spaces if each is a glob."""
    patterns = []
    for part in re.findall(ONE_OF_SEVERAL, item):
        words = [word for word in part.split() if word not in ("and", "or")]
        are_globs = all("*" in word or "/" in word for word in words)
        are_complete = all(re.fullmatch(COMPLETE_GLOB, word) for word in words[:-1])
        if are_globs and are_complete and words:
            patterns += words
        else:
            patterns.append(part.strip())
    return [pattern.strip("\"'“”‘’`") for pattern in patterns]


def _globs(pattern: str, root: str) -> list[globs.Glob]:
    if re.search(REGULAR_EXPRESSION, pattern):
        raise BadValueError(f"{pattern} is a regular expression", "Write a glob: src/**/*.ts")
    if re.fullmatch(BARE_EXTENSION, pattern):
        raise BadValueError(f"{pattern} is only a file of that very name", f"Write '*{pattern}'.")
    is_absolute = root.count("/") > 1 and pattern.startswith(f"{root}/")  # /app/ may be inside.
    if is_absolute or re.match(STARTS_OUTSIDE, pattern):
        fix = "Write it from the repository's root, or start it with **/ for any place."
        raise BadValueError(f"{pattern} starts outside the repository", fix)
    if re.search(WINDOWS_SEPARATOR, pattern):
        pattern = pattern.replace("\\", "/")
    try:
        return globs.parse(pattern)
    except ValueError as error:
        raise BadValueError(f"in {pattern}, {error}", "Correct the glob.") from None


def _expression(entry: flatyaml.Pair, flags: str) -> str:
    if isinstance(entry.value, list):
        fix = "Join the alternatives with |, and put the whole in single quotes."
        raise BadValueError("this takes one regular expression, not a list", fix)
    if not entry.value:
        raise BadValueError("the value is empty, or is no text in YAML", "Put it in single quotes.")
    if "\b" in entry.value:
        raise BadValueError("in double quotes, \\b is a backspace", "Use single quotes.")
    try:
        return re.compile(flags + entry.value).pattern
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Correct the regular expression."
        if "*." in entry.value or "**" in entry.value:
            fix += " A glob for files belongs under `paths`."
        raise BadValueError(str(error), fix) from None
