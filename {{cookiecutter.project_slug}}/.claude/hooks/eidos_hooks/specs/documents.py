"""A spec and a rule, as far as an event needs them. spec_file.py and rule_file.py read them."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.specs import globs
from eidos_hooks.specs.globs import Glob


class Spec:
    def __init__(self, path: str, version: int, tldr: str, mapped: list[Glob]) -> None:
        self.path = path
        self.version = version  # Changes with the file's text.
        self.tldr = tldr
        self.mapped = mapped

    def maps(self, path: str) -> bool:
        return globs.match(self.mapped, path)

    def stored(self) -> Json:
        return [self.version, self.tldr, [glob.stored() for glob in self.mapped]]

    @staticmethod
    def might_map(stored: Json, paths: str) -> bool:
        """Rules out nearly every stored spec at a glance."""
        _, _, mapped = stored
        return any(needle in paths for _, needle, _ in mapped)

    @classmethod
    def restore(cls, path: str, stored: Json) -> Spec:
        version, tldr, mapped = stored
        return cls(path, version, tldr, [Glob(*glob) for glob in mapped])


class Rule:
    """A condition that the rule does not have is empty."""

    def __init__(self, path: str, version: int, text: str) -> None:
        self.path = path
        self.version = version  # Changes with the file's text.
        self.text = text
        # In lower case. One that ends in * stands for all that so start.
        self.tools: list[str] = []
        self.paths: list[Glob] = []
        self.pattern = ""
        self.prompt = ""

    @property
    def needs_call(self) -> bool:
        return bool(self.tools or self.paths or self.pattern)

    def names_tool(self, tool: str) -> bool:
        tool = tool.lower()
        starts = tuple(name[:-1] for name in self.tools if name.endswith("*"))
        return tool in self.tools or tool.startswith(starts)

    def stored(self) -> Json:
        paths = [glob.stored() for glob in self.paths]
        return [self.version, self.text, self.tools, paths, self.pattern, self.prompt]

    @classmethod
    def restore(cls, path: str, stored: Json) -> Rule:
        version, text, tools, paths, pattern, prompt = stored
        rule = cls(path, version, text)
        rule.tools = tools
        rule.paths = [Glob(*glob) for glob in paths]
        rule.pattern = pattern
        rule.prompt = prompt
        return rule
