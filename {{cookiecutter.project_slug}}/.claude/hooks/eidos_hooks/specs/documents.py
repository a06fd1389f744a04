"""Holds what an event needs of a spec or a rule. spec_file.py and rule_file.py read the files."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.specs import globs
from eidos_hooks.specs.globs import Glob


class Spec:
    """A spec's summary, and the globs of the files that its Mapping names.

    `version` changes with the text of the spec's file.
    """

    def __init__(self, path: str, version: int, tldr: str, mapped: list[Glob]) -> None:
        self.path = path
        self.version = version
        self.tldr = tldr
        self.mapped = mapped

    def maps(self, path: str) -> bool:
        """Tell whether the spec's Mapping covers a path."""
        return globs.match(self.mapped, path)

    def stored(self) -> Json:
        """Return the form in which the cache keeps the spec."""
        return [self.version, self.tldr, [glob.stored() for glob in self.mapped]]

    @staticmethod
    def might_map(stored: Json, paths: str) -> bool:
        """Tell whether a cached spec might map one of the paths, which are given one to a line.

        They have to be `globs.folded`. This rules out nearly every spec without restoring it.
        """
        _version, _tldr, mapped = stored
        return any(needle in paths for _expression, needle, _includes in mapped)

    @classmethod
    def restore(cls, path: str, stored: Json) -> Spec:
        """Make a spec from the form that `stored` returned."""
        version, tldr, mapped = stored
        return cls(path, version, tldr, [Glob(*glob) for glob in mapped])


class Rule:
    """A text for the model, and the conditions under which it is sent. An absent one is empty.

    version   changes with the text of the rule's file.
    tools     are names in lower case. One that ends in * stands for all names that start so.
    paths     are globs for the files that a call names.
    pattern   is a regular expression for the text of a call.
    prompt    is a regular expression for what the user types.
    """

    def __init__(self, path: str, version: int, text: str) -> None:
        self.path = path
        self.version = version
        self.text = text
        self.tools: list[str] = []
        self.paths: list[Glob] = []
        self.pattern = ""
        self.prompt = ""

    @property
    def needs_call(self) -> bool:
        """Tell whether the rule has a condition that only a tool call can meet."""
        return bool(self.tools or self.paths or self.pattern)

    def names_tool(self, tool: str) -> bool:
        """Tell whether a tool is among the rule's `tools`."""
        tool = tool.lower()
        prefixes = tuple(name.removesuffix("*") for name in self.tools if name.endswith("*"))
        return tool in self.tools or tool.startswith(prefixes)

    def stored(self) -> Json:
        """Return the form in which the cache keeps the rule."""
        paths = [glob.stored() for glob in self.paths]
        return [self.version, self.text, self.tools, paths, self.pattern, self.prompt]

    @classmethod
    def restore(cls, path: str, stored: Json) -> Rule:
        """Make a rule from the form that `stored` returned."""
        version, text, tools, paths, pattern, prompt = stored
        rule = cls(path, version, text)
        rule.tools = tools
        rule.paths = [Glob(*glob) for glob in paths]
        rule.pattern = pattern
        rule.prompt = prompt
        return rule
