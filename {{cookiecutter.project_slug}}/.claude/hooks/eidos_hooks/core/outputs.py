"""The outputs, which are what a feature can say. hook/reply.py merges them into one reply."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Final, Literal

from eidos_hooks.claude import events
from eidos_hooks.util import fitting

Outputs = Iterator["Output"]
ReadingDelivery = Literal["stop", "quiet", "footer"]

TEXTS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "texts")


class Output:
    """A text that a feature yields. Its class says who gets it, and how."""

    def __init__(self, text: str) -> None:
        self.text: Final = text
        self.size: Final = fitting.size(text)


class Tell(Output):
    """A text for the model, which goes with the next request and so costs no extra one."""


class Show(Output):
    """A message for the user."""


class Note(Output):
    """A text from a file, which each agent is told once for each version of that file."""

    def __init__(self, text: str, path: str, version: int) -> None:
        super().__init__(text)
        self.path: Final = path
        self.version: Final = version


class Ask(Output):
    """An instruction that the model is to answer. The feature's row says how it ranks.

    A Stop sends one at most, so what depends on its being sent belongs in `on_sent`.
    """

    def __init__(self, text: str, on_sent: Callable[[], None] | None = None) -> None:
        super().__init__(text)
        self.on_sent: Final = on_sent


class Reading(Output):
    """The percentage at Stop. It goes with an instruction if one is sent, or else by `delivery`:

    stop    The reading blocks the Stop, which costs a request.
    quiet   The user is shown the reading.
    footer  Nothing is said, since the bridge shows the percentage in the footer.
    """

    def __init__(self, text: str, delivery: ReadingDelivery) -> None:
        super().__init__(text)
        self.delivery: Final = delivery


class Hold(Output):
    """The reason for stopping a prompt or a compaction. No later feature runs."""


class Confirm(Output):
    """A question that has the user decide whether a tool call runs."""


class Answer(Output):
    """The whole reply to an event that the bridge has sent, which is printed as it is."""


# A feature may yield these at each kind of event. Anything else would reach nobody.
TAKEN_AT: dict[type[events.Event], tuple[type[Output], ...]] = {
    events.Start: (Tell, Show),
    events.StartPart: (Tell,),
    events.Prompt: (Tell, Show, Note, Ask, Hold),
    events.Expansion: (Tell,),
    events.ToolCall: (Tell, Show, Note, Confirm),
    events.ToolResults: (Tell, Show, Note),
    events.Stop: (Show, Ask, Reading),
    events.Compact: (Tell, Hold),
    events.CompactOffer: (Answer,),
}


def check(output: object, event: events.Event) -> None:
    """Raise a TypeError for an output that the event does not take."""
    taken = TAKEN_AT.get(type(event), ())
    if not isinstance(output, taken):
        names = ", ".join(kind.__name__ for kind in taken) or "no output"
        kind = type(output).__name__
        raise TypeError(f"it yields a {kind}, but {type(event).__name__} takes {names}")


def text(name: str, /, **values: object) -> str:
    """Return the text in texts/<name>.md, with the values filled in."""
    with open(os.path.join(TEXTS, f"{name}.md"), encoding="utf-8") as file:
        template = file.read()
    return template.strip().format(**values)
