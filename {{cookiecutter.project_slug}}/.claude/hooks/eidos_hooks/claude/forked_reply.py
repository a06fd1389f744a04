"""The newest reply of a session that --fork-session has begun, and that has no transcript yet.

Claude Code does not name the parent. It does give a count of tokens, which is that of the
parent's newest reply with its output.
"""

from __future__ import annotations

import os

from eidos_hooks.claude import transcript
from eidos_hooks.claude.fields import field
from eidos_hooks.project import files

MOST_SESSIONS = 20
MOST_BYTES = 1 << 20  # Of the end of each.


def find(own_transcript: str, tokens_at_start: int) -> transcript.Reply | None:
    folder = os.path.dirname(own_transcript)
    paths = [os.path.join(folder, name) for name in files.names(folder) if name.endswith(".jsonl")]
    newest_first = sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)
    for path in newest_first[:MOST_SESSIONS]:
        try:
            if reply := _newest_reply_with(path, tokens_at_start):
                return reply
        except (OSError, transcript.LimitError):
            continue
    return None


def _newest_reply_with(path: str, total_tokens: int) -> transcript.Reply | None:
    for line in transcript.backwards(path, MOST_BYTES):
        record = transcript.parse(line) if b'"usage"' in line else {}
        if transcript.is_reply(record):
            reply = transcript.Reply(record, path)
            output = field(record, int, "message", "usage", "output_tokens")
            return reply if reply.tokens + output == total_tokens else None
    return None
