"""What a feature can say, and how texts are fitted into the room there is."""

from __future__ import annotations

import os
from collections.abc import Iterator

from eidos_hooks import Json
from eidos_hooks.project import files


class Say:
    """One of these kinds, which the dispatcher merges into one reply:

    tell     context for the model, at no extra request
    note     the same, from the file `about`, sent once to each agent for each `version`
    show     a message for the user
    ask      an instruction at Stop, named `about`; only if it is sent, `then` updates the state
    reading  the percentage at Stop, which joins any instruction
    hold     stops a prompt or a compaction, and gives the user the reason
    confirm  has the user decide on a tool call
    """

    def __init__(self, kind: str, text: str, about: str = "", version: int = 0, **then: Json):
        self.kind, self.text, self.about = kind, text, about
        self.version, self.then = version, then
        self.feature = ""


Says = Iterator[Say]


def text(name: str, /, **values: object) -> str:
    """One of the texts in texts/, filled in."""
    place = os.path.join(os.path.dirname(__file__), "texts", name + ".md")
    return files.read_text(place).strip().format(**values)
