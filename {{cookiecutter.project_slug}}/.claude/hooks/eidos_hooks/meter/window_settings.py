"""Reads the settings and variables of Claude Code's that decide its window and when it compacts."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from eidos_hooks import Json
from eidos_hooks.claude import settings, value_at
from eidos_hooks.meter import models
from eidos_hooks.meter.measurement import (
    EARLY_COMPACTION_VARIABLE,
    ROOM_FOR_SUMMARY,
    WINDOW_VARIABLE,
    with_early_compaction,
)
from eidos_hooks.util import numbers

WINDOW_SETTING = "autoCompactWindow"
SIZE_VARIABLE = "CLAUDE_CODE_MAX_CONTEXT_TOKENS"
NO_LARGE_VARIABLE = "CLAUDE_CODE_DISABLE_1M_CONTEXT"
OUTPUT_VARIABLE = "CLAUDE_CODE_MAX_OUTPUT_TOKENS"

LEAST_WINDOW = 100_000  # Claude Code takes no smaller window from the user.
ENDLESS_WINDOW = 10**15
ROOM_FOR_OUTPUT = 20_000  # Claude Code keeps at most this many tokens free for the reply.
READS_UNITS_SINCE = (2, 1, 300)  # Earlier versions read 250k as 250.


class WindowSettings:
    """What the user has told Claude Code about its window.

    `layers` are the contents of the settings files. A later one beats an earlier one, and a
    variable in the `env` of any of them beats the environment.
    """

    def __init__(self, layers: Sequence[dict[str, Json]], environ: Mapping[str, str]) -> None:
        self._layers = layers
        self._environ = environ
        self._variables_in_files: dict[str, Json] = {}
        merged: dict[str, Json] = {}
        for layer in layers:
            merged.update(layer)
            self._variables_in_files.update(value_at(layer, dict, "env"))

        self.model = self._variable("ANTHROPIC_MODEL") or value_at(merged, str, "model")
        self.stated_model_size = int(self._number(SIZE_VARIABLE, units={}))
        self.forbids_large_models = self._is_on(NO_LARGE_VARIABLE)
        self.forbids_any_compaction = self._is_on("DISABLE_COMPACT")
        self.compacts_by_itself = not (
            self.forbids_any_compaction
            or self._is_on("DISABLE_AUTO_COMPACT")
            or merged.get("autoCompactEnabled") is False
        )
        percent = self._number(EARLY_COMPACTION_VARIABLE, numbers.PERCENT)
        self.compacts_at_percent = percent if percent <= 100 else 0  # This is 0 if it is not set.

    @classmethod
    def read(cls, project_root: str) -> WindowSettings:
        layers = [settings.read(path) for path in settings.paths(project_root)]
        return cls(layers, os.environ)

    def window_in_variable(self, version: tuple[int, ...]) -> int:
        """Return the window that the variable sets on a version of Claude Code, or 0."""
        units = numbers.TOKENS
        if version < READS_UNITS_SINCE:
            units = dict.fromkeys(units, 1)
        tokens = int(self._number(WINDOW_VARIABLE, units))
        return max(tokens, LEAST_WINDOW) if tokens else 0

    def window_in_files(self, model: str) -> int:
        """Return the window that the settings files set for a model, or 0 for none or "auto".

        Within one file, the model's own entry beats the general setting.
        """
        for layer in reversed(self._layers):
            by_model = value_at(layer, dict, "modelSettings")
            own_entries = [by_model[name] for name in by_model if models.are_same(name, model)]
            for entry in (*own_entries, layer):
                window: Json = value_at(entry, dict).get(WINDOW_SETTING)
                if window == "auto":
                    return 0
                if type(window) in (int, float) and LEAST_WINDOW <= window < ENDLESS_WINDOW:
                    return int(window)
        return 0

    def point_of_compaction(self, window: int) -> int | None:
        """Return the tokens at which Claude Code compacts a window, or None if it never does."""
        if not self.compacts_by_itself:
            return None
        most_output = int(self._number(OUTPUT_VARIABLE, units={})) or ROOM_FOR_OUTPUT
        usable_window = window - min(most_output, ROOM_FOR_OUTPUT)
        point = with_early_compaction(usable_window - ROOM_FOR_SUMMARY, self.compacts_at_percent)
        window_is_too_small = point <= window // 100
        return None if window_is_too_small else point

    def _variable(self, name: str) -> str:
        """Return a variable's value in lower case, or "" if it is not set."""
        value = self._variables_in_files.get(name, self._environ.get(name, ""))
        return str(value).strip().lower()

    def _is_on(self, name: str) -> bool:
        return self._variable(name) in ("1", "true", "yes", "on")

    def _number(self, name: str, units: dict[str, int]) -> float:
        """Return a variable's value as a number, or 0 if it is none."""
        try:
            return numbers.parse(self._variable(name), units)
        except ValueError:
            return 0
