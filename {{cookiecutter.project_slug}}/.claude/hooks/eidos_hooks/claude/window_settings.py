"""What Claude Code's settings and variables say about the window and about compaction."""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude import models, settings
from eidos_hooks.claude.fields import field
from eidos_hooks.claude.window import PERCENT, ROOM_FOR_SUMMARY
from eidos_hooks.project import cache
from eidos_hooks.text import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

WINDOW_SETTING = "autoCompactWindow"
WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
SIZE_VARIABLE = "CLAUDE_CODE_MAX_CONTEXT_TOKENS"
NO_LARGE_VARIABLE = "CLAUDE_CODE_DISABLE_1M_CONTEXT"
KEYS = (WINDOW_SETTING, "autoCompactEnabled", "model", "modelSettings")
VARIABLES = (
    *(WINDOW_VARIABLE, SIZE_VARIABLE, NO_LARGE_VARIABLE, PERCENT),
    *(
        "DISABLE_COMPACT",
        "DISABLE_AUTO_COMPACT",
        "ANTHROPIC_MODEL",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    ),
)
LEAST_WINDOW = 100_000
ROOM_FOR_OUTPUT = 20_000


class WindowSettings:
    """`layers` are the values of the settings files. The later one wins."""

    def __init__(self, layers: Sequence[dict[str, Json]], environ: Mapping[str, str]) -> None:
        self._layers = layers
        self._environ = environ
        self._values: dict[str, Json] = {}
        self._variables: dict[str, Json] = {}
        for layer in layers:
            self._values.update(layer)
            self._variables.update(field(layer, dict, "env"))

    @classmethod
    def read(cls, root: str) -> WindowSettings:
        paths = settings.paths(root)

        def read_layers() -> list[dict[str, Json]]:
            return [_what_matters(settings.read(path)) for path in paths]

        return cls(cache.derived(root, "window-settings.json", paths, read_layers), os.environ)

    @property
    def never_compacts(self) -> bool:
        """Not even by hand."""
        return self._is_on("DISABLE_COMPACT")

    @property
    def compacts_by_itself(self) -> bool:
        is_off = self._values.get("autoCompactEnabled") is False
        return not (is_off or self.never_compacts or self._is_on("DISABLE_AUTO_COMPACT"))

    @property
    def early_percent(self) -> float:
        """The percentage at which it is told to compact, or 0."""
        percent = self._number(PERCENT, numbers.PERCENT)
        return percent if percent <= 100 else 0

    @property
    def forbids_large(self) -> bool:
        return self._is_on(NO_LARGE_VARIABLE)

    @property
    def stated_size(self) -> int:
        return int(self._number(SIZE_VARIABLE, {}))

    @property
    def model(self) -> str:
        return self._variable("ANTHROPIC_MODEL") or field(self._values, str, "model")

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
            for_models = field(layer, dict, "modelSettings")
            own = [entry for name, entry in for_models.items() if models.are_same(name, model)]
            for entry in (*own, layer):
                chosen: Json = field(entry, dict).get(WINDOW_SETTING)
                if chosen == "auto":
                    return 0
                if type(chosen) in (int, float) and LEAST_WINDOW <= chosen < 1e15:
                    return int(chosen)
        return 0

    def point_of_compaction(self, window: int) -> int | None:
        """The tokens at which Claude Code compacts a window of this size, if it does."""
        if not self.compacts_by_itself:
            return None
        most_output = int(self._number("CLAUDE_CODE_MAX_OUTPUT_TOKENS", {})) or ROOM_FOR_OUTPUT
        usable = window - min(most_output, ROOM_FOR_OUTPUT)
        point = usable - ROOM_FOR_SUMMARY
        if self.early_percent:
            point = min(point, int(usable * self.early_percent / 100))
        window_is_too_small = point <= window // 100
        return None if window_is_too_small else point

    def _variable(self, name: str) -> str:
        value = self._variables.get(name, self._environ.get(name, ""))
        return str(value).strip().lower()

    def _is_on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def _number(self, name: str, units: dict[str, int]) -> float:
        """0 for what is no number."""
        try:
            return numbers.parse(self._variable(name), units)
        except ValueError:
            return 0


def _what_matters(values: dict[str, Json]) -> dict[str, Json]:
    """Only these are cached, since a settings file can hold secrets."""
    variables = field(values, dict, "env")
    layer = {key: values[key] for key in KEYS if key in values}
    layer["env"] = {name: variables[name] for name in VARIABLES if name in variables}
    return layer
