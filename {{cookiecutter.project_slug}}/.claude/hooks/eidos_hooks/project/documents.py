"""The formats of a spec and of a rule."""

from __future__ import annotations

import os
import re

from eidos_hooks import Json
from eidos_hooks.project import files
from eidos_hooks.text import fitting, flatyaml, globs, prose
from eidos_hooks.text.errors import BadFileError

LIMIT = 1 << 20
CONDITIONS = ("tools", "paths", "pattern", "prompt")
QUOTE = "Put each value in single quotes, and write a list as ['a', 'b']."


def read(root: str, path: str) -> dict[str, Json]:
    """Its `text`, `version` and conditions; or a `fault`, with the fix."""
    try:
        text = files.read_text(os.path.join(root, path), LIMIT)
        found = _rule(path, text) if path.startswith("eidos/rules/") else _spec(text)
    except OSError as error:
        return {"fault": [f"{path}: {error.strerror}.", "Make it a short text file."]}
    except BadFileError as error:
        return {"fault": [error.problem, error.fix]}
    return {**found, "version": fitting.digest(text)}


def _rule(path: str, text: str) -> dict[str, Json]:
    header, body = flatyaml.front_matter(text)
    if header is None:
        raise BadFileError(path, 1, "the front matter has no end", "Close it with a line ---.")
    entries, stray = flatyaml.parse(header)
    if stray:
        raise BadFileError(path, stray[0], "this line has no key", "Write it as `key: value`.")
    rule: dict[str, Json] = {"text": fitting.clip(body.strip(), 8000)}
    for key, (value, line) in entries.items():
        if key in CONDITIONS:
            try:
                rule[key] = _condition(key, value)
            except (ValueError, re.error, OverflowError, RecursionError) as error:
                raise BadFileError(path, line, f"{key}: {error}", QUOTE) from None
        elif key.lower().rstrip("s") in ("tool", "path", "pattern", "prompt", "glob"):
            fix = f"Use {', '.join(CONDITIONS)}."  # Ignoring it would widen the rule to every call.
            raise BadFileError(path, line, f"{key} is no condition", fix)
    if not rule["text"]:
        raise BadFileError(path, 1, "the rule has no text", "Write it below the front matter.")
    return rule


def _condition(key: str, value: Json) -> Json:
    if not value or "" in (items := value if isinstance(value, list) else [value]):
        raise ValueError("the value is empty, or is no text or list in YAML")
    if key in ("pattern", "prompt"):
        if isinstance(value, list):
            raise ValueError("this takes one regular expression, not a list")
        if "\b" in value:
            raise ValueError("in double quotes, \\b is a backspace")
        return re.compile(value if key == "pattern" else "(?i)" + value).pattern
    if key == "tools":
        return re.findall(r"[^\s,|]+", " ".join(items).lower())
    return [globs.translate(item) for item in items]


def mapping(text: str) -> list[str]:
    """The paths and globs that a spec's Mapping names."""
    section = re.search(r"(?ims)^#+[ \t]*Mapping\b(.*?)(?=^#{1,2}\s|\Z)", prose.unfenced(text))
    links = re.findall(r"\[\[(.{1,500}?)\]\](?!\])", section[1] if section else "")
    return [link.partition("|")[0].strip().replace("\\", "/").removeprefix("./") for link in links]


def patterns(link: str) -> list[Json]:
    """Taken to the letter, as in app/[id]/page.tsx, and as a glob too if it has a wildcard."""
    exact = [globs.translate("/" + link, literal=True)]
    try:
        return [globs.translate("/" + link)] + exact * ("[" in link)
    except re.error:
        return exact


def _spec(text: str) -> dict[str, Json]:
    header, body = flatyaml.front_matter(text)
    tldr, line = flatyaml.parse(header or "")[0].get("tldr", ("", 0))
    if not isinstance(tldr, str):  # A sentence that YAML would not take, say for its colon.
        tldr = text.split("\n")[line - 1].partition(":")[2].strip()
    return {
        "text": fitting.clip(tldr, 500) or "(no tldr)",
        "paths": [pattern for link in mapping(body) for pattern in patterns(link)],
    }
