"""Claude Code raises its 400k limit for a conversation that a compaction would free too little of.

It takes the tokens that are there whatever is said, such as those of many tools' descriptions:
the smallest request since the last compaction, less the messages of the first. The limit is
twice that, plus 32k.
"""

from __future__ import annotations

from eidos_hooks.claude import transcript
from eidos_hooks.claude.window import CAP

MARGIN = 32_000
CHARACTERS_PER_TOKEN = 3
MOST_FIXED_TOKENS = (CAP - MARGIN) // 2  # Up to here nothing is raised.
NOTICE_AT = 367_000  # Where it would have compacted, Claude Code names the limit in the transcript.


def limit(path: str) -> int:
    """The limit for this transcript."""
    try:
        return limit_for(_fixed_tokens(path))
    except transcript.LimitError:
        return CAP


def limit_for(fixed_tokens: int) -> int:
    return max(2 * fixed_tokens + MARGIN, CAP)


def _fixed_tokens(path: str) -> int:
    """Reads backwards, and stops at the first request that is too small to raise anything."""
    smallest = 0
    opening: list[bytes] = []  # The messages before the earliest reply found so far.
    for line in transcript.backwards(path):
        is_message = transcript.is_users(line)
        if is_message:
            opening.append(line)
        if is_message or not (b'"usage"' in line or b"compact_boundary" in line):
            continue
        record = transcript.parse(line)
        if transcript.is_boundary(record):
            break
        if transcript.is_reply(record) and (tokens := transcript.Reply(record).tokens):
            if tokens <= MOST_FIXED_TOKENS:
                return tokens
            smallest = min(tokens, smallest or tokens)
            opening = []
    records = [transcript.parse(line) for line in opening]
    texts = [transcript.text(record) for record in records if not record.get("isCompactSummary")]
    return smallest - sum(map(len, texts)) // CHARACTERS_PER_TOKEN
