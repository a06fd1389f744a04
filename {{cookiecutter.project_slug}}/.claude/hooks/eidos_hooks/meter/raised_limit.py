"""Works out how far Claude Code has raised its limit of 400k tokens for one conversation.

Some tokens are in every request whatever is said, such as those of many tools' descriptions. A
compaction cannot free these "fixed tokens", so Claude Code raises its limit to twice their number
plus 32k. It takes them to be the smallest request since the last compaction, less the messages
that the first request held.
"""

from eidos_hooks.claude import transcript
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.meter.measurement import HOSTS_LIMIT

MARGIN = 32_000
CHARACTERS_PER_TOKEN = 3
# Up to this many fixed tokens, the limit stays at HOSTS_LIMIT.
TOO_FEW_TO_RAISE = (HOSTS_LIMIT - MARGIN) // 2
# At this use Claude Code would have compacted. It names the raised limit in the transcript instead.
NOTICE_AT = 367_000


def at_reply(reply: Reply, known_limit: int) -> int:
    """Return the limit at a reply, which is HOSTS_LIMIT if it was not raised.

    `known_limit` is an earlier result since the last compaction, or 0. It spares the search.
    """
    limit = known_limit or in_transcript(reply.path)
    if reply.tokens > NOTICE_AT:
        limit = transcript.raised_window(reply.path) or limit
    # This reply's request may be the smallest so far, which lowers the limit again.
    return min(limit, _limit_for(reply.tokens))


def in_transcript(path: str) -> int:
    """Return the limit that a transcript's requests lead to.

    If they are too long to read, the result is HOSTS_LIMIT.
    """
    try:
        return _limit_for(_fixed_tokens(path))
    except transcript.LimitError:
        return HOSTS_LIMIT


def _limit_for(fixed_tokens: int) -> int:
    return max(2 * fixed_tokens + MARGIN, HOSTS_LIMIT)


def _fixed_tokens(path: str) -> int:
    """Count the fixed tokens, reading backwards as far as the last compaction.

    The search ends early at a request that is too small to raise the limit.
    """
    smallest_request = 0
    opening_characters = 0  # These are in the messages before the earliest reply found so far.
    for line in transcript.backwards(path, strict=True):
        row = transcript.parse(line)
        if transcript.is_boundary(row):
            break
        if row.get("type") == "user" and not row.get("isCompactSummary"):
            opening_characters += len(transcript.text(row))
        tokens = Reply(row).tokens if transcript.is_reply(row) else 0
        if not tokens:
            continue
        if tokens <= TOO_FEW_TO_RAISE:
            return tokens
        smallest_request = min(tokens, smallest_request or tokens)
        opening_characters = 0
    return smallest_request - opening_characters // CHARACTERS_PER_TOKEN
