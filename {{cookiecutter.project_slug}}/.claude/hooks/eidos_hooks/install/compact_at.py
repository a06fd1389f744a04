"""Writes the values for the key `compact_at` into a settings file, and takes them out again.

The percentage alone would lift a 400k window to 1M, so the window is pinned with it. A receipt in
the file lists what we wrote, so that the user's own values can be told from ours.
"""

from __future__ import annotations

from typing import Any

from eidos_hooks.claude import value_at
from eidos_hooks.meter.measurement import EARLY_COMPACTION_VARIABLE, HOSTS_LIMIT
from eidos_hooks.util.jsontext import JsonText

WINDOW = "autoCompactWindow"
ENV = "env"
# This variable is the receipt. It has a word such as `autoCompactWindow=400000` for each value that
# we wrote, and the word `env` if we added that object.
RECEIPT = "EIDOS_WROTE"


def write(document: JsonText, percent: int | None, beneath: dict[str, Any]) -> None:
    """Make the file compact at `percent`, or remove our values if that is None.

    A value of the user's is left alone, whether it is in this file or in `beneath`, which holds the
    settings that this file overrules.
    """
    values_before = document.value()
    text_before = document.text
    _remove_ours(document)
    if percent is not None:
        env_is_ours = ENV in _receipt(values_before)
        _add_ours(document, percent, beneath, env_is_ours=env_is_ours)
    if document.value() == values_before:
        document.text = text_before  # Only the order would have changed.


def _remove_ours(document: JsonText) -> None:
    """Remove the receipt, and each value that is still as the receipt lists it."""
    values = document.value()
    receipt = _receipt(values)
    if not receipt:
        return
    document.remove((ENV, RECEIPT))
    written_percent = value_at(values, str, ENV, EARLY_COMPACTION_VARIABLE)
    if f"{EARLY_COMPACTION_VARIABLE}={written_percent}" in receipt:
        document.remove((ENV, EARLY_COMPACTION_VARIABLE))
    if f"{WINDOW}={values.get(WINDOW)}" in receipt:
        document.remove((WINDOW,))
    if ENV in receipt and not document.value()[ENV]:
        document.remove((ENV,))


def _add_ours(
    document: JsonText, percent: int, beneath: dict[str, Any], *, env_is_ours: bool
) -> None:
    """Add the window and the percentage where the user has set none, with a receipt for them."""
    values = document.value()
    if not isinstance(values.get(ENV, {}), dict):
        raise document.error((ENV,), "env is not an object", "Make it one.")
    receipt = []
    variables = {}
    if WINDOW not in values and WINDOW not in beneath:
        document.add((), HOSTS_LIMIT, WINDOW)
        receipt.append(f"{WINDOW}={HOSTS_LIMIT}")
    users_variables = {*value_at(values, dict, ENV), *value_at(beneath, dict, ENV)}
    if EARLY_COMPACTION_VARIABLE not in users_variables:
        variables[EARLY_COMPACTION_VARIABLE] = str(percent)
        receipt.append(f"{EARLY_COMPACTION_VARIABLE}={percent}")
    if not receipt:
        return
    if env_is_ours or ENV not in values:
        receipt.append(ENV)
    variables[RECEIPT] = " ".join(receipt)
    if ENV not in values:
        document.add((), variables, ENV)
        return
    for name, value in variables.items():
        document.add((ENV,), value, name)


def _receipt(values: dict[str, Any]) -> list[str]:
    """Return the words of a file's receipt. A file without one gives an empty list."""
    return value_at(values, str, ENV, RECEIPT).split()


def values_in(values: dict[str, Any]) -> dict[str, Any]:
    """Return the two settings that decide when Claude Code compacts. An unset one is None."""
    return {
        WINDOW: values.get(WINDOW),
        EARLY_COMPACTION_VARIABLE: value_at(values, dict, ENV).get(EARLY_COMPACTION_VARIABLE),
    }
