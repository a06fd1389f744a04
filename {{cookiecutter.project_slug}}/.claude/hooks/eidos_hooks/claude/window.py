"""The window that /context divides by, which is often not the model's size.

Measured on 2.1.118, 2.1.240, 2.1.300, 2.1.328 and 2.1.358.
"""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude import settings
from eidos_hooks.claude.fields import field

SMALL, CAP, LARGE = 200_000, 400_000, 1_000_000
MEASURED, DEFAULT_MODEL = (2, 1, 358), "claude-opus-5-6"
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
SMALL_MODELS = (
    "3 3-5 3-7 haiku-4-5 sonnet-4 sonnet-4-5 sonnet-4-6 opus-4 opus-4-1 opus-4-5 opus-4-6"
)
LARGE_MODELS = (
    "haiku-5-5 sonnet-5 sonnet-5-5 sonnet-5-6 opus-4-7 opus-4-8 opus-5 opus-5-5 opus-5-6"
    " fable-5 fable-5-1 mythos-5 mythos-5-1"
)
# A model's size when no event gives it. The first row that fits counts; "" is any model.
# (from version, models, size, certain)
SIZES = (
    ((2, 1, 300), SMALL_MODELS, SMALL, True),
    ((2, 1, 300), LARGE_MODELS, LARGE, True),
    ((2, 1, 328), "", LARGE, True),
    ((2, 1, 240), "opus-5", LARGE, False),  # The default there, with a hidden [1m].
    ((2, 1, 240), "", SMALL, False),
    ((0,), "opus-4-7", LARGE, False),
    ((0,), "", SMALL, False),
)


def family(model: str) -> str:
    """us.anthropic.claude-opus-4-7-v1:0 is opus-4-7. Empty for other makers' models."""
    plain = "".join(sign if sign.isalnum() else "-" for sign in model.lower())
    name, *rest = plain.partition("claude-")[2].split("-")
    while rest and len(rest[0]) == 1 and rest[0] in "123456789":
        name += "-" + rest.pop(0)
    return name


class Window:
    """`tokens` is the divisor, `source` says why, and `compacts_at` is None if it never does."""

    def __init__(self, root: str, override: Json, reply: Json, size: int, started: str) -> None:
        self.settings = settings.merged(settings.paths(root))
        model, version = reply.model, reply.version or (MEASURED if size else (0,))
        self.assumed = False
        self.tokens, self.source = size, f"the size of {model or 'the model'}"
        if not size:
            self._size(model, version, started)
        if self.assumed and reply.tokens > self.tokens:
            self.tokens = LARGE
        automatic = self.settings.get("autoCompactEnabled") is not False and not (
            self._on("DISABLE_AUTO_COMPACT") or self._on("DISABLE_COMPACT")
        )
        early = share if 0 < (share := self._number(PERCENT)) <= 100 else 0
        chosen = max(field(self.settings, kind, "autoCompactWindow") for kind in (int, float))
        newer = version > MEASURED and family(model) not in ("", *SMALL_MODELS.split())
        if limit := self._number("CLAUDE_CODE_AUTO_COMPACT_WINDOW", version >= (2, 1, 300)):
            self._cap(max(int(limit), 100_000), "CLAUDE_CODE_AUTO_COMPACT_WINDOW")
        elif chosen >= 100_000 and (automatic or version < (2, 1, 240)):
            self._cap(int(chosen), "the setting autoCompactWindow")
        elif automatic and not early and version > (2, 1, 328):
            listed = family(model) in LARGE_MODELS.split()
            if listed or newer:
                self._cap(CAP, f"Claude Code's limit for {model}")
                self.assumed = not listed
        if override != "auto":
            self.tokens, self.source, self.assumed = override, "context_window", False
        usable = self.tokens - min(
            int(self._number("CLAUDE_CODE_MAX_OUTPUT_TOKENS")) or 20_000, 20_000
        )
        point = int(min(usable - 13_000, usable * (early or 100) / 100))
        self.compacts_at = point if automatic and point > self.tokens // 100 else None

    def _size(self, model: str, version: tuple[int, ...], started: str) -> None:
        name = family(model)
        self.tokens, certain = next(
            (size, certain)
            for since, models, size, certain in SIZES
            if version >= since and (not models or name in models.split())
        )
        asked = started or self._variable("ANTHROPIC_MODEL") or field(self.settings, str, "model")
        stated = int(self._number("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
        if stated and (self._on("DISABLE_COMPACT") or (not name and version >= (2, 1, 240))):
            self.tokens, self.source, certain = stated, "CLAUDE_CODE_MAX_CONTEXT_TOKENS", True
        elif self._on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
            self.tokens, self.source, certain = SMALL, "CLAUDE_CODE_DISABLE_1M_CONTEXT", True
        elif "[1m]" in model.lower():
            self.tokens, certain = LARGE, True
        elif not certain and asked.endswith("[1m]") and asked.removesuffix("[1m]") in model:
            self.tokens = LARGE
        self.assumed = not certain

    def _cap(self, limit: int, source: str) -> None:
        if limit <= self.tokens:
            self.tokens, self.source = limit, source
            self.assumed = self.assumed and limit > SMALL

    def _variable(self, name: str) -> str:
        return str(self.settings["env"].get(name, os.environ.get(name, ""))).strip().lower()

    def _on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def _number(self, name: str, suffixes: bool = False) -> float:
        text = self._variable(name).replace(",", "")
        scale = {"k": 1e3, "m": 1e6}.get(text[-1:], 1) if suffixes else 1
        digits = text.rstrip("km%")
        return float(digits) * scale if digits.replace(".", "", 1).isdecimal() else 0
