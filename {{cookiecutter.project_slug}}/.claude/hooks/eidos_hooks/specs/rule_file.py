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
FIRST_LINES = 6  # Conditions outside the front matter are looked for in this many lines.
# Each key, in lower case, sets one condition. Other tools have other names for `paths`.
CONDITIONS = {
    "tools": "tools",
    "paths": "paths",
    "files": "paths",
    "globs": "paths",
    "applyto": "paths",
    "pattern": "pattern",
    "prompt": "prompt",
}
# These keys were surely meant as the condition beside them. To ignore one would widen the rule.
MISTAKEN_KEYS = {
    "tool": "tools",
    "matcher": "tools",
    "path": "paths",
    "file": "paths",
    "glob": "paths",
    "apply_to": "paths",
    "apply-to": "paths",
    "appliesto": "paths",
    "patterns": "pattern",
    "regex": "pattern",
    "prompts": "prompt",
}
KNOWN_KEYS = (*CONDITIONS, *MISTAKEN_KEYS)
QUOTING_ADVICE = "Put each value in single quotes, and write a list as ['a', 'b']."
ONE_OF_SEVERAL = r"""(?x)
    (?: \\.
      | \{ (?: [^{}] | \{ [^{}]* \} )* \}       # A comma in braces or in brackets parts nothing.
      | \[ [^][]* \]
      | [^,;|\n]
    )+
"""
# A name can have spaces, so a space parts two globs only if the first is plainly complete.
COMPLETE_GLOB = r".*(?:[^*]\*+|\*\*|/|\}|\.[A-Za-z]\w{0,9})|\*\*/[A-Z]\w+file"
WINDOWS_SEPARATOR = r"\\(?:\w|\*[*.]|$)"
REGULAR_EXPRESSION = r"^\^|\$$|\.[*+]\\\."
# People write {ts,tsx} in these other ways too, which a glob takes to the letter.
MISWRITTEN_CHOICE = r"""(?x)
      [({] [^(){}|]* \|                         # *.(ts|tsx)
    | \*\. (?: \[ \w\w+ , | \( \w+ , )          # *.[ts,tsx]
    | \*\. \{ (?: \w+ \} | [^{}]* $ )           # *.{ts} and *.{ts,tsx
"""
STARTS_OUTSIDE = r"~/|\.\./|[A-Za-z]:[/\\]|/Users/[\w.-]+/[\w.-]+/|\$\{?[A-Z_]+\}?/"
BARE_EXTENSION = r"\.(?:[jt]sx?|py|rb|go|rs|java|kt|cs|cpp|c|h|php|sh|sql|md|css|html|json|ya?ml)"
ANY_TOOL = ("all", "any")


class BadValueError(ValueError):
    """The value of one key has a mistake. `RuleFile` adds the file and the line."""

    def __init__(self, problem: str, fix: str = QUOTING_ADVICE) -> None:
        super().__init__(problem)
        self.fix = fix


class RuleFile:
    """A rule's file, with its parsed `header` and the `rule` that it gives.

    A rule that cannot work raises a BadFileError, and a file that cannot be read an OSError.
    """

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
        body = re.sub(r"\n{4,}", "\n\n", body).strip()  # This closes the gap that the header left.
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
        """Raise an error if the text starts with conditions, as it does when a --- is mistyped."""
        lines = prose.without_fences(body)[:FIRST_LINES]
        for number, line in enumerate(lines, 1):
            match = re.match(r"\s*(\w+)(?::| =)", line)
            key = match[1] if match else ""
            if key in CONDITIONS or key == "applyTo":
                fix = "Put a line of three hyphens, ---, above and below the `key: value` lines."
                raise self._error(number, f"{key} stands outside the front matter", fix)

    def _set_condition(self, entry: flatyaml.Pair) -> None:
        key = entry.key.lower()
        if key in MISTAKEN_KEYS:
            raise BadValueError("this is no condition", f"Rename it to {MISTAKEN_KEYS[key]}.")
        condition = CONDITIONS.get(key)
        if condition == "tools":
            self.rule.tools += _read_tools(_read_list(entry))
        elif condition == "paths":
            self.rule.paths += _read_paths(_read_list(entry), self._root)
        elif condition == "pattern":
            self.rule.pattern = _read_expression(entry, flags="")
        elif condition == "prompt":
            self.rule.prompt = _read_expression(entry, flags="(?i)")


def _read_list(entry: flatyaml.Pair) -> list[str]:
    """Return a key's value as a list of texts, none of which is empty."""
    value = entry.value
    items = [value] if isinstance(value, str) else value
    if not items or not all(item.strip(" ,;|") for item in items):
        raise BadValueError("the value is empty, or is no text or list in YAML")
    return items


def _read_tools(items: list[str]) -> list[str]:
    """Return the names of the tools in a `tools` value, in the form that a Rule has them."""
    written = " ".join(items)
    if permission := re.search(r"(\w+)\(", written):
        tool = permission[1]
        fix = f"Write `tools: [{tool}]`, with files under `paths` or a command as `pattern`."
        raise BadValueError(f"{tool}(…) is a permission, and no tool's name", fix)
    if written.lower() in ANY_TOOL:
        return ["*"]
    with_plain_stars = written.lower().replace(".*", "*")  # A hook's matcher writes * as .*
    names = re.findall(r"[^\s,;|/]+", with_plain_stars)
    for name in names:
        if not re.fullmatch(r"[\w.:-]*\*?", name):
            fix = "Write names such as [Edit, Write]. Only the end of one can be a *."
            raise BadValueError(f"{name} is no tool's name", fix)
    # As in a permission, the name of an MCP server stands for all of its tools.
    servers = [name for name in names if name.startswith("mcp__") and name.count("__") == 1]
    return names + [f"{server}__*" for server in servers]


def _read_paths(items: list[str], root: str) -> list[globs.Glob]:
    """Return the globs of a `paths` value."""
    all_globs = []
    for item in items:
        if re.search(MISWRITTEN_CHOICE, item):
            fix = "Write a choice as '*.{ts,tsx}', and one ending as '*.ts'."
            raise BadValueError(f"{item} would be taken to the letter", fix)
        for pattern in _split_patterns(item):
            all_globs += _parse_pattern(pattern, root)
    if not any(glob.includes for glob in all_globs):
        fix = "Put '*.*', or what it is for, before them."
        raise BadValueError("it only leaves files out", fix)
    return all_globs


def _split_patterns(item: str) -> list[str]:
    """Split a text into its patterns, at commas, and at spaces if each word is a glob."""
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


def _parse_pattern(pattern: str, root: str) -> list[globs.Glob]:
    """Translate one pattern, or raise an error if it would not match what it was meant to."""
    if re.search(REGULAR_EXPRESSION, pattern):
        raise BadValueError(f"{pattern} is a regular expression", "Write a glob: src/**/*.ts")
    if re.fullmatch(BARE_EXTENSION, pattern):
        raise BadValueError(f"{pattern} is only a file of that very name", f"Write '*{pattern}'.")
    # In a project at /app, the pattern /app/ may as well mean a folder inside it.
    is_root_unmistakable = root.count("/") > 1
    is_absolute = is_root_unmistakable and pattern.startswith(f"{root}/")
    if is_absolute or re.match(STARTS_OUTSIDE, pattern):
        fix = "Write it from the repository's root, or start it with **/ for any place."
        raise BadValueError(f"{pattern} starts outside the repository", fix)
    if re.search(WINDOWS_SEPARATOR, pattern):
        pattern = pattern.replace("\\", "/")
    try:
        return globs.parse(pattern, any_case=globs.ignores_case(root))
    except ValueError as error:
        raise BadValueError(f"in {pattern}, {error}", "Correct the glob.") from None


def _read_expression(entry: flatyaml.Pair, flags: str) -> str:
    """Return a key's regular expression with the flags before it, once it is known to compile."""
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
