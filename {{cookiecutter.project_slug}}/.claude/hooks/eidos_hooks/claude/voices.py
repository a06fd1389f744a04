"""Tells the user's words from what else arrives in the user's place, going by the text alone.

A transcript has surer marks, which transcript/typed.py asks first. An event has none.
"""

from __future__ import annotations

import re

# An editor, an app or Claude Code adds blocks to what the user typed. Their tags begin like this.
EDITOR_TAGS = ("ide_",)
REVIEWS = "ci-monitor-event"  # The desktop app sends other people's review comments in this tag.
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
PASTE_EDGE = "\x1e"  # This marks both ends of a paste in a message's words. It counts as a space.
# A prompt with one of these blocks comes from another agent, a chat channel or a background task.
MESSAGE_TAGS = ("teammate-message", "agent-message", "cross-session-message", "channel")
NOTIFICATION_TAG = "task-notification"
SENDER_TAGS = (NOTIFICATION_TAG, *MESSAGE_TAGS)
# Some versions put a line that begins like this before such a block.
INTRODUCTIONS = ("Another Claude session sent a message", "[SYSTEM NOTIFICATION")


def without_additions(text: str, tags: tuple[str, ...] = ADDED_TAGS) -> str:
    """Return the text without the blocks that were added at its start and its end."""
    text = text.strip()
    while (tag := _opening_tag(text)).startswith(tags) and f"</{tag}>" in text:
        # A review comment can quote the closing tag, so there the last one ends the block.
        split = text.rpartition if tag == REVIEWS else text.partition
        text = split(f"</{tag}>")[2].strip()
    while (tag := _closing_tag(text)).startswith(tags) and f"\n<{tag}>" in text:
        text = text.rpartition(f"\n<{tag}>")[0].strip()
    return text


def without_paste_tags(text: str, edge: str) -> str:
    """Return the text with `edge` at each end of each paste, in place of Claude Code's tags."""
    if not 0 < text.count("<pasted_content") <= MOST_PASTES:
        return text
    return re.sub(PASTE, lambda paste: edge + paste[2] + edge, text)


def words(prompt: str) -> str:
    """Return what a prompt says, without added blocks, and with each paste on lines of its own."""
    return without_paste_tags(without_additions(prompt), "\n").strip()


def is_from_another(text: str) -> bool:
    """Tell whether a background task, another agent or a chat channel has sent this prompt."""
    return bool(sender_tag(text))


def sender_tag(text: str) -> str:
    """Return the tag that shows who else has sent a prompt, or "" if the user may have."""
    text = text.strip()
    if text.startswith(INTRODUCTIONS):
        return _first_tag_in(text, SENDER_TAGS)
    rest = without_additions(text)
    if not rest:  # Some versions wrap a notification in a reminder.
        return _first_tag_in(text, (NOTIFICATION_TAG, REVIEWS))
    tag = _opening_tag(rest)
    if tag == "channel" and not rest.startswith("<channel source="):
        return ""  # The user may have pasted a piece of an RSS feed.
    return tag if tag in SENDER_TAGS and f"</{tag}>" in rest else ""


def within(tag: str, text: str) -> str:
    """Return what stands inside a tag. Recent versions escape that, and then it holds no `<`."""
    inner = text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
    if "<" in inner:
        return inner
    return inner.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _first_tag_in(text: str, tags: tuple[str, ...]) -> str:
    present = [tag for tag in tags if f"<{tag}" in text]
    return min(present, key=lambda tag: text.index(f"<{tag}"), default="")


def _opening_tag(text: str) -> str:
    """Return the name of the tag with which the text starts, if any."""
    if not text.startswith("<"):
        return ""
    return text[1:60].partition(">")[0].partition(" ")[0]


def _closing_tag(text: str) -> str:
    """Return the name of the tag with which the text ends, if any."""
    if not text.endswith(">"):
        return ""
    return text[-60:-1].rpartition("</")[2]
