"""The values that `compact_at` puts into a settings file, and how they come out again.

The percentage alone would lift a 400k window to 1M, so the window is pinned with it. A receipt in
the file lists what we wrote, so that the user's own values can be told from ours.
"""

from __future__ import annotations

from typing import Any

from eidos_hooks.claude import value_at
from eidos_hooks.meter.measurement import CAP, PERCENT
from eidos_hooks.util.jsontext import JsonText

WINDOW = "autoCompactWindow"
ENV = "env"
# A variable with words such as `autoCompactWindow=400000`, and `env` if we added that object.
RECEIPT = "EIDOS_WROTE"


def write(document: JsonText, percent: int | None, beneath: dict[str, Any]) -> None:
    """A value of the user's is left alone, be it in this file or in the settings `beneath` it."""
    values_before = document.value()
    text_before = document.text
    _remove_ours(document)
    if percent is not None:
        _add_ours(document, percent, beneath, env_is_ours=ENV in _receipt(values_before))
    if document.value() == values_before:
        document.text = text_before  # Only the order would have changed.


def _remove_ours(document: JsonText) -> None:
    found = document.value()
    receipt = _receipt(found)
    if not receipt:
        return
    document.remove((ENV, RECEIPT))
    if f"{PERCENT}={value_at(found, str, ENV, PERCENT)}" in receipt:
        document.remove((ENV, PERCENT))
    if f"{WINDOW}={found.get(WINDOW)}" in receipt:
        document.remove((WINDOW,))
    if ENV in receipt and not document.value()[ENV]:
        document.remove((ENV,))


def _add_ours(
    document: JsonText, percent: int, beneath: dict[str, Any], *, env_is_ours: bool
) -> None:
    found = document.value()
    if not isinstance(found.get(ENV, {}), dict):
        raise document.error((ENV,), "env is not an object", "Make it one.")
    receipt = []
    variables = {}
    if WINDOW not in found and WINDOW not in beneath:
        document.add((), CAP, WINDOW)
        receipt.append(f"{WINDOW}={CAP}")
    if PERCENT not in value_at(found, dict, ENV) and PERCENT not in value_at(beneath, dict, ENV):
        variables[PERCENT] = str(percent)
        receipt.append(f"{PERCENT}={percent}")
    if not receipt:
        return
    if env_is_ours or ENV not in found:
        receipt.append(ENV)
    variables[RECEIPT] = " ".join(receipt)
    if ENV not in found:
        document.add((), variables, ENV)
        return
    for name, value in variables.items():
        document.add((ENV,), value, name)


def _receipt(values: dict[str, Any]) -> list[str]:
    return value_at(values, str, ENV, RECEIPT).split()


def values_in(values: dict[str, Any]) -> dict[str, Any]:
    """The two settings that decide when Claude Code compacts, by name. None if one is not set."""
    return {WINDOW: values.get(WINDOW), PERCENT: value_at(values, dict, ENV).get(PERCENT)}
