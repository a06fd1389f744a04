"""Tells the user's words from what else arrives in the user's place, going by the text alone.

A transcript has surer marks, which transcript/typed.py asks first. An event has none.
"""

from __future__ import annotations

import re

# How the tags begin of blocks that an editor, an app or Claude Code adds to what the user typed.
EDITOR_TAGS = ("ide_",)
REVIEWS = "ci-monitor-event"  # The desktop app's, with other people's review comments.
ADDED_TAGS = (
    *EDITOR_TAGS,
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "browser_instruction",
    REVIEWS,
)
# Claude Code wraps a long paste in this. An id makes sure that the paste cannot close it.
PASTE = r'(?s)<pasted_content((?: id="\w+")?)>\n?(.*?)\n?</pasted_content\1>'
MOST_PASTES = 200
PASTE_EDGE = "\x1e"  # Marks both ends of a paste in a message's words. It counts as a space.
# A message with one of these blocks comes from a background task or from another agent.
SENDER_TAGS = (
    "task-notification",
    "teammate-message",
    "agent-message",
    "cross-session-message",
    "channel",
)
# The line that some versions put before such a block.
INTRODUCTIONS = ("Another Claude session sent a message", "[SYSTEM NOTIFICATION")


def without_additions(text: str, tags: tuple[str, ...] = ADDED_TAGS) -> str:
    """The text without the blocks that were added at its start and its end."""
    text = text.strip()
    while (tag := _opening_tag(text)).startswith(tags) and f"</{tag}>" in text:
        cut = text.rpartition if tag == REVIEWS else text.partition  # They can quote the tag.
        text = cut(f"</{tag}>")[2].strip()
    while (tag := _closing_tag(text)).startswith(tags) and f"\n<{tag}>" in text:
        text = text.rpartition(f"\n<{tag}>")[0].strip()
    return text


def without_paste_tags(text: str, edge: str) -> str:
    """The text with `edge` at each end of each paste, in place of Claude Code's tags."""
    if not 0 < text.count("<pasted_content") <= MOST_PASTES:
        return text
    return re.sub(PASTE, lambda paste: edge + paste[2] + edge, text)


def words(prompt: str) -> str:
    """What a prompt says, without added blocks, and with each paste on lines of its own."""
    return without_paste_tags(without_additions(prompt), "\n").strip()


def is_from_another(text: str) -> bool:
    """Whether a background task or another agent sent this prompt."""
    text = text.strip()
    if text.startswith(INTRODUCTIONS):
        return any(f"<{tag}" in text for tag in SENDER_TAGS)
    rest = without_additions(text)
    if not rest:  # Some versions wrap a notification in a reminder.
        return "<task-notification>" in text or f"<{REVIEWS}" in text
    tag = _opening_tag(rest)
    if tag == "channel" and not rest.startswith("<channel source="):
        return False  # A piece of an RSS feed, for one.
    return tag in SENDER_TAGS and f"</{tag}>" in rest


def _opening_tag(text: str) -> str:
    """The name of the tag with which the text starts, if any."""
    if not text.startswith("<"):
        return ""
    return text[1:60].partition(">")[0].partition(" ")[0]


def _closing_tag(text: str) -> str:
    """The name of the tag with which the text ends, if any."""
    if not text.endswith(">"):
        return ""
    return text[-60:-1].rpartition("</")[2]
