"""Works out the window from measured rules, for when Claude Code does not give it.

First comes the model's size. A limit may then lower it, going by Claude Code's settings.
The rules were measured through a custom base URL with an API key.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence

from eidos_hooks import Json
from eidos_hooks.claude import settings, value_at
from eidos_hooks.meter import models
from eidos_hooks.meter.measurement import CAP, PERCENT, ROOM_FOR_SUMMARY, Window
from eidos_hooks.storage.store import Store
from eidos_hooks.util import numbers

WINDOW_SETTING = "autoCompactWindow"
WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
SIZE_VARIABLE = "CLAUDE_CODE_MAX_CONTEXT_TOKENS"
NO_LARGE_VARIABLE = "CLAUDE_CODE_DISABLE_1M_CONTEXT"
OUTPUT_VARIABLE = "CLAUDE_CODE_MAX_OUTPUT_TOKENS"
VARIABLES = (
    *(WINDOW_VARIABLE, SIZE_VARIABLE, NO_LARGE_VARIABLE, OUTPUT_VARIABLE, PERCENT),
    *("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT", "ANTHROPIC_MODEL"),
)
LEAST_WINDOW = 100_000
ROOM_FOR_OUTPUT = 20_000
LAST_WITHOUT_CAP = (2, 1, 328)
NO_LIMIT = Window(10**15, "")
RAISED = "Claude Code, which raised it for this conversation"


class WindowSettings:
    """`layers` are the values of the settings files. The later one wins."""

    def __init__(self, layers: Sequence[dict[str, Json]], environ: Mapping[str, str]) -> None:
        self._layers = layers
        self._variables: dict[str, Json] = {name: environ.get(name, "") for name in VARIABLES}
        values: dict[str, Json] = {}
        for layer in layers:
            values.update(layer)
            self._variables.update(value_at(layer, dict, "env"))
        self.model = self._variable("ANTHROPIC_MODEL") or value_at(values, str, "model")
        self.stated_size = int(self._number(SIZE_VARIABLE, {}))
        self.forbids_large = self._is_on(NO_LARGE_VARIABLE)
        self.never_compacts = self._is_on("DISABLE_COMPACT")  # Not even by hand.
        is_off = values.get("autoCompactEnabled") is False or self._is_on("DISABLE_AUTO_COMPACT")
        self.compacts_by_itself = not (is_off or self.never_compacts)
        percent = self._number(PERCENT, numbers.PERCENT)
        self.early_percent = percent if percent <= 100 else 0  # At which it is told to compact.

    @classmethod
    def read(cls, store: Store) -> WindowSettings:
        layers = [settings.read(path) for path in settings.paths(store.root)]
        return cls(layers, os.environ)

    def window_in_variable(self, version: tuple[int, ...]) -> int:
        """0 if it is not set."""
        units = numbers.TOKENS
        if version < (2, 1, 300):
            units = dict.fromkeys(units, 1)  # These versions read 250k as 250.
        tokens = int(self._number(WINDOW_VARIABLE, units))
        return max(tokens, LEAST_WINDOW) if tokens else 0

    def window_in_files(self, model: str) -> int:
        """0 if it is not set, or is "auto". In one file the model's own entry beats the general."""
        for layer in reversed(self._layers):
            for_models = value_at(layer, dict, "modelSettings")
            own = [entry for name, entry in for_models.items() if models.are_same(name, model)]
            for entry in (*own, layer):
                chosen: Json = value_at(entry, dict).get(WINDOW_SETTING)
                if chosen == "auto":
                    return 0
                if type(chosen) in (int, float) and LEAST_WINDOW <= chosen < 1e15:
                    return int(chosen)
        return 0

    def point_of_compaction(self, window: int) -> int | None:
        """The tokens at which Claude Code compacts a window of this size, if it does."""
        if not self.compacts_by_itself:
            return None
        most_output = int(self._number(OUTPUT_VARIABLE, {})) or ROOM_FOR_OUTPUT
        usable = window - min(most_output, ROOM_FOR_OUTPUT)
        point = usable - ROOM_FOR_SUMMARY
        if self.early_percent:
            point = min(point, int(usable * self.early_percent / 100))
        window_is_too_small = point <= window // 100
        return None if window_is_too_small else point

    def _variable(self, name: str) -> str:
        return str(self._variables[name]).strip().lower()

    def _is_on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def _number(self, name: str, units: dict[str, int]) -> float:
        """0 for what is no number."""
        try:
            return numbers.parse(self._variable(name), units)
        except ValueError:
            return 0


class Facts:
    """What is known of a conversation at one reply. What is not known is 0 or empty."""

    def __init__(
        self,
        model: str,
        version: tuple[int, ...],
        *,
        size: int = 0,
        tokens: int = 0,
        started_with: str = "",
        raised_cap: Callable[[], int] = lambda: 0,
    ) -> None:
        self.model = model
        self.version = version
        self.size = size  # The model's, as an event gave it.
        self.tokens = tokens  # In use.
        self.started_with = started_with  # The model's name at the start, where "[1m]" shows.
        self.raised_cap = raised_cap  # Reads the transcript, so it is called only if it matters.


def look_up(facts: Facts, settings: WindowSettings) -> Window:
    size = _size(facts, settings)
    limit = _limit(facts, settings)
    is_disproved = limit.assumed and facts.tokens > limit.tokens
    if limit.tokens > size.tokens or is_disproved:
        chosen = size
        assumed = size.assumed or limit.assumed
    else:
        chosen = limit
        fits_any_model = limit.tokens <= models.SMALL
        assumed = limit.assumed or (size.assumed and not fits_any_model)
    point = settings.point_of_compaction(chosen.tokens)
    return Window(chosen.tokens, chosen.source, point, assumed=assumed)


def _size(facts: Facts, settings: WindowSettings) -> Window:
    model = facts.model
    source = f"the size of {model or 'the model'}"
    if facts.size:
        return Window(facts.size, source)
    is_other_makers = not models.family(model) and facts.version >= (2, 1, 240)
    if settings.stated_size and (settings.never_compacts or is_other_makers):
        return Window(settings.stated_size, SIZE_VARIABLE)
    if settings.forbids_large:
        return Window(models.SMALL, NO_LARGE_VARIABLE)
    if models.LARGE_SUFFIX in model.lower():
        return Window(models.LARGE, source)
    tokens = models.size(model, facts.version)
    assumed = models.size_is_assumed(model, facts.version)
    is_outgrown = facts.tokens > tokens
    if assumed and (is_outgrown or _asked_for_large(facts, settings)):
        tokens = models.LARGE
    return Window(tokens, source, assumed=assumed)


def _asked_for_large(facts: Facts, settings: WindowSettings) -> bool:
    """Whether the user named this model with the "[1m]" that old versions go on to hide."""
    asked = facts.started_with or settings.model
    name = asked.removesuffix(models.LARGE_SUFFIX)
    return name != asked and name in facts.model


def _limit(facts: Facts, settings: WindowSettings) -> Window:
    """The first rule that applies counts."""
    if tokens := settings.window_in_variable(facts.version):
        return Window(tokens, WINDOW_VARIABLE)
    if not settings.compacts_by_itself and facts.version >= (2, 1, 240):
        return NO_LIMIT
    if tokens := settings.window_in_files(facts.model):
        return Window(tokens, f"the setting {WINDOW_SETTING}")
    if settings.early_percent:
        return NO_LIMIT
    source = f"Claude Code's limit for {facts.model}"
    if models.is_unlisted(facts.model):
        # A version that we measured does not know the model either. A later one probably does.
        tokens = CAP if facts.version > models.MEASURED else NO_LIMIT.tokens
        return Window(tokens, source, assumed=True)
    if models.family(facts.model) not in models.LARGE_FAMILIES or facts.version <= LAST_WITHOUT_CAP:
        return NO_LIMIT
    if facts.tokens and (raised := facts.raised_cap()) > CAP:
        return Window(raised, RAISED)
    return Window(CAP, source)
