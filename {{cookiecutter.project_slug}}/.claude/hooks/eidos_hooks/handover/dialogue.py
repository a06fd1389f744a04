"""Makes a conversation's messages into items: without secrets, and with our asides told apart."""

from __future__ import annotations

import json
import re

from eidos_hooks import redact
from eidos_hooks.claude.events import without_plugins_name
from eidos_hooks.claude.transcript.messages import Message
from eidos_hooks.handover.content import Item
from eidos_hooks.util import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.content import ItemKind

QUESTION = 300  # Characters.
CALL = 120
ASKS_FOR_SECRET = r"""(?xi)
    (?: pass(?:word|phrase) | secret | token | credentials? ) (?![a-z])
  | (?<![a-z]) (?<!primary[ ]) (?<!foreign[ ]) (?<!sort[ ]) (?<!cache[ ]) (?<!partition[ ]) key \b
"""
# The blocks of ours, in every release, that send the model on no work: a reading alone, and the
# texts checkpoint.md and nudge.md.
ASIDE = r"""(?x)
      \[context[ ]used:[ ]\d+%\] [^\n]* \s* $
    | Write[ ]a[ ]checkpoint[ ]as[ ]your[ ]reply
    | and[ ]no[ ]spec[ ]in[ ]eidos/
"""
ENDINGS = {
    "interruption": "The user interrupted this turn.",
    "failure": "This turn failed, with the error",
    "silence": "This turn ended without a reply.",
}


class Dialogue:
    def __init__(self, messages: list[Message]) -> None:
        self._secrets: set[str] = set()
        kinds = _kinds(messages)
        texts = []
        last_reply = ""
        for message, kind in kinds.items():
            texts.append(_cleared(message, last_reply, self._secrets))
            if kind == "reply":
                last_reply = message.words
            elif message.is_users:
                last_reply = ""
        # The model often repeats a password that it was given.
        texts = redact.without_echoes(texts, self._secrets)
        # In their order. Commands that only steer eidos, and lone full stops, have none.
        self.items = {x: _item(x, kind, text) for (x, kind), text in zip(kinds.items(), texts)}

    def cleared(self, text: str) -> str:
        """Another text of the conversation's, also without the secrets that stand in these."""
        return redact.without_echoes([redact.redact(text)], self._secrets)[0]


def _kinds(messages: list[Message]) -> dict[Message, ItemKind]:
    kinds: dict[Message, ItemKind] = {}
    is_checkpoint_due = False
    is_attended = False
    for message in messages:
        if message.is_users:
            # The model itself can add a prompt to the user's conversation, with `claude -p -c`.
            is_added = is_attended and message.is_headless
            is_attended |= not message.is_headless
            first_word, *arguments = message.words.split(None, 1)
            command = without_plugins_name(first_word)
            if message.begins_turn:
                is_checkpoint_due = command == "/eidos-checkpoint"
            if command != "/eidos-resume" and (command != "/eidos-checkpoint" or arguments):
                kinds[message] = "headless" if is_added else "user"
        elif message.occasion == "reply":
            if not (is_checkpoint_due or _answers_aside(message)):
                kinds[message] = "reply"
            elif message.words != ".":
                kinds[message] = "aside"
            is_checkpoint_due = False
        elif message.occasion == "step":
            kinds[message] = "step"
        elif message.occasion == "summary":
            kinds[message] = "summary"
        else:
            kinds[message] = "ending"
    return kinds


def _answers_aside(reply: Message) -> bool:
    """Another hook may have blocked at the same Stop, and asked for real work."""
    return bool(reply.blocks) and all(re.search(ASIDE, reason) for reason in reply.blocks)


def _cleared(message: Message, last_reply: str, secrets: set[str]) -> str:
    """A bare answer shows that it is a secret only together with the question."""
    is_one_word = message.is_users and len(message.words.split(None, 1)) == 1
    if is_one_word and re.search(ASKS_FOR_SECRET, _question(message.subject or last_reply)):
        named = "the password is "
        return redact.redact(named + message.words, secrets).removeprefix(named)
    return redact.redact(message.words, secrets)


def _question(text: str) -> str:
    """The last sentence that asks, or else the last."""
    sentences = re.split(r"(?<=[.?!])\s+", text[-QUESTION:].strip())
    return next((x for x in reversed(sentences) if "?" in x), sentences[-1])


def _item(message: Message, kind: ItemKind, text: str) -> Item:
    if kind == "ending":
        error = f" {_quoted(text, CALL)}." if text else ""
        return Item(kind, "", message.id, ENDINGS[message.occasion] + error, message.timestamp)
    item = Item(kind, text, message.id, _lead_in(message), message.timestamp)
    item.is_headless = message.is_headless
    return item


def _lead_in(message: Message) -> str:
    """What words typed in a dialog refer to. It addresses the model, whose text it quotes."""
    if message.occasion == "answer":
        return f"answering your question {_quoted(message.subject, QUESTION)}"
    if message.occasion == "rejection":
        return f"rejecting {_quoted(message.subject, CALL)}"
    if message.occasion == "approval":
        return f"approving {_quoted(message.subject, CALL)}"
    return ""


def _quoted(text: str, room: int) -> str:
    return json.dumps(fitting.one_line(redact.excerpt(text, room)), ensure_ascii=False)
