"""A handover as the Markdown of a record, and back.

A heading names the speaker, and comes again whenever the speaker changes. Every text of a user's or
a model's is indented, so that none can pass for a heading or an item.
"""

from __future__ import annotations

import itertools
import re

from eidos_hooks.handover import content
from eidos_hooks.handover.content import Handover, Item
from eidos_hooks.util import fitting
from eidos_hooks.util.fitting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from eidos_hooks.handover.content import ItemKind

HEADINGS: dict[ItemKind, str] = {
    "user": "What the user said",
    "headless": "What a headless run was told",
    "notes": "Notes from files",
    "reply": "What the model replied",
    "step": "What the model wrote between calls",
    "aside": "What the model answered to eidos",
    "checkpoint": "Checkpoint",
    "summary": "The model's summary",
    "ending": "How the turn ended",
}
KINDS = {heading: kind for kind, heading in HEADINGS.items()}
TASKS = "Open tasks"
PLAN = "Approved plan"
FILES = "Files changed"
COMMITS = "Commits"
SESSIONS = "Earlier sessions"
LAST_REPLY = "Last reply"  # Before 0.3 it was the only one.
PLACE_UNKNOWN = "in the last reply that was saved, which may answer an earlier message"
BRANCH = "Git branch"
LEFT_OUT = "Left out"
# The snapshots of 0.1 hold a choice of messages: each heading, with the lead-in of its items.
OF_FIRST_RELEASE = {
    "First request": "",
    "The user's answers, newest first": "your question, and then their answer",
    "Latest requests, newest first": "",
}

# The line that opens an item. Its text follows on the next lines. The comment has its id, its time,
# and the positions in its text at which a paste begins or ends.
CHECKPOINT_LINE = re.compile(r"Saved (.+), with (\d+) message\(s\) after it, as (.+)")
ITEM_LINE = re.compile(
    r"(?:\d+\. ?)?(.*?) ?"
    r"<!-- ?(?!pastes:)([^\s@]*)@?(\S*) (?:pastes:(\d{1,9}(?:,\d{1,9})*) )?-->"
)
# The Grep tool hides a line of over 500 bytes. So a long line of the model's is folded, after a
# sentence if possible, and goes on after a tab.
FOLD = "\n\t"
WIDTH = 450
FOLD_AFTER = (r"(?s).*[.!?:;](?= )|.*[。！？]", r"(?s).*\S(?= )")


def write(handover: Handover, branch: str = "") -> str:
    parts = []
    heading = ""
    for item, first_line in _first_lines(handover):
        if HEADINGS[item.kind] != heading:
            heading = HEADINGS[item.kind]
            parts.append(f"\n## {heading}\n")
        is_models = item.kind in ("reply", "step", "aside", "summary")
        parts.append(_listed(f"{first_line}\n{item.text}".rstrip(), is_folded=is_models))
    last_reply = [reply.text for reply in handover.of_kind("reply")[-1:]]
    lists = {
        TASKS: handover.tasks,
        PLAN: [handover.plan],
        FILES: handover.files,
        COMMITS: handover.commits,
        LAST_REPLY: [fitting.clip(text, 1000) for text in last_reply],
        BRANCH: [branch],
        SESSIONS: handover.sessions,
        LEFT_OUT: handover.left_out,
    }
    for heading, texts in lists.items():
        if any(texts):
            parts += [f"\n## {heading}\n", *map(_listed, texts)]
    return "\n".join(parts).strip() or "Nothing has happened yet."


def _first_lines(handover: Handover) -> Iterator[tuple[Item, str]]:
    total = len(handover.of_kind("user"))
    number = 0
    for item in handover.items:
        number += item.kind == "user"
        mark = _comment(item)
        if item.kind == "checkpoint":
            line = (
                f"Saved {item.time}, with {total - number} message(s) after it, as {item.lead_in}"
            )
        elif item.kind == "notes":
            line = item.lead_in
        elif item.kind == "user":
            line = f"{number}. {item.lead_in} {mark}"
        else:
            line = f"{item.lead_in} {mark}"
        yield item, one_line(line)


def _comment(item: Item) -> str:
    facts = f"{item.id}@{item.time}" if item.time else item.id
    lengths = [len(piece.replace("\r\n", "\n")) for piece in item.pieces[:-1]]
    if lengths:
        facts += f" pastes:{','.join(map(str, itertools.accumulate(lengths)))}"
    return f"<!-- {facts} -->"


def _listed(text: str, *, is_folded: bool = False) -> str:
    lines = re.split(r"\r\n|\r|\n", text)
    return "- " + "\n  ".join(map(_folded, lines) if is_folded else lines)


def _folded(line: str) -> str:
    width = WIDTH if line.isascii() else WIDTH * len(line) // len(line.encode("utf-8", "replace"))
    pieces = []
    start = 0
    while len(line) - start > width:
        window = line[start : start + width].encode("utf-8", "replace")[:WIDTH]
        fitting_text = window.decode("utf-8", "ignore")
        found = (re.match(pattern, fitting_text) for pattern in FOLD_AFTER)
        length = next((match.end() for match in found if match), len(fitting_text))
        pieces.append(line[start : start + length])
        start += length
    return FOLD.join([*pieces, line[start:]])


def parse(body: str) -> Handover:
    handover = Handover()
    lists: dict[str, list[str]] = {}
    messages_after_checkpoint = 0
    for heading, text in _listed_texts(body):
        line, _, rest = text.partition("\n")
        kind = KINDS.get(heading)
        if kind is None:
            lists.setdefault(heading, []).append(text)
        elif kind == "notes":
            handover.items.append(content.notes(rest, line))
        elif kind == "checkpoint" and (found := CHECKPOINT_LINE.fullmatch(line)):
            handover.items.append(content.checkpoint(rest, found[3], found[1]))
            messages_after_checkpoint = int(found[2])
        elif found := ITEM_LINE.fullmatch(line):
            item = Item(kind, rest, found[2], found[1], found[3])
            if found[4]:
                edges = [int(edge) for edge in found[4].split(",")]
                item.pieces = [rest[a:b] for a, b in zip([0, *edges], [*edges, len(rest)])]
            handover.items.append(item)
    _complete_older_release(handover, lists, messages_after_checkpoint)
    handover.tasks = lists.get(TASKS, [])
    handover.plan = "".join(lists.get(PLAN, []))
    handover.files = lists.get(FILES, [])
    handover.commits = lists.get(COMMITS, [])
    handover.sessions = lists.get(SESSIONS, [])
    handover.left_out = lists.get(LEFT_OUT, [])
    return handover


def _listed_texts(body: str) -> Iterator[tuple[str, str]]:
    """Each item of a list, with the heading above it."""
    for section in f"\n{body}".split("\n## ")[1:]:
        heading, _, rest = section.partition("\n")
        for text in f"\n{rest}".split("\n- ")[1:]:
            yield heading.strip(), text.replace(FOLD, "").replace("\n  ", "\n").rstrip()


def _complete_older_release(handover: Handover, lists: dict[str, list[str]], after: int) -> None:
    """Before 0.3 the checkpoint came first, with a count of the messages after it."""
    for heading, lead_in in OF_FIRST_RELEASE.items():
        for words in reversed(lists.get(heading, [])):
            handover.items.append(
                Item("user", _cleared(words), str(fitting.digest(words)), lead_in)
            )
    messages = handover.of_kind("user")
    checkpoint = handover.checkpoint
    if checkpoint and checkpoint is handover.items[0] and after < len(messages):
        handover.items.remove(checkpoint)
        last_before = messages[len(messages) - after - 1]
        handover.items.insert(handover.items.index(last_before) + 1, checkpoint)
    if not handover.of_kind("reply"):
        for text in lists.get(LAST_REPLY, []):
            if not content.goal(text):  # A checkpoint has a record of its own.
                item_id = str(fitting.digest(text))
                handover.items.append(Item("reply", _cleared(text), item_id, PLACE_UNKNOWN))


def _cleared(text: str) -> str:
    """Version 0.1 knew fewer secrets."""
    from eidos_hooks.redact import redact

    return redact(text)
