"""Describes a session in the header of its snapshot. records.py explains each key."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import transcript, value_at
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.history import secrets, titles, worktrees
from eidos_hooks.history.records import Records
from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import git

# These limits keep a header within what is read of it.
MOST_FOLLOWED = 20
LONGEST_BRANCH = 200


def describe(
    items: list[Item],
    talk: Conversation,
    path: str,
    state: State,
    records: Records,
    live: Context | None,
) -> dict[str, Json]:
    """Return the header for a snapshot with these items, from the transcript at `path`.

    What the transcript does not tell comes from the `live` context of the running session, or else
    from the previous snapshot.
    """
    previous = records.snapshot_record(state.session_id)
    previous_header = previous.header if previous else {}
    if live:
        branch = git.branch(live.checkout)
        is_headless = live.is_headless
    else:
        branch = previous.branch if previous else ""
        is_headless = talk.is_headless or bool(previous_header.get("headless"))
    resumed_names = [link.about for link in of_kind(items, "resumed")]
    last_folder = value_at(transcript.last_response(path, after=0), str, "cwd")
    return {
        "session": state.session_id,
        "title": titles.of_items(items, can_borrow=_has_title_to_lend(records, resumed_names)),
        "name": _given_name(talk, state),
        "branch": (talk.branch or branch)[:LONGEST_BRANCH],
        "worktree": worktrees.is_in_worktree(records.store.project, last_folder),
        "headless": is_headless and not state.session.was_attended,
        "complete": True,
        "began": previous_header.get("began") or talk.began,
        "follows": " ".join(resumed_names[-MOST_FOLLOWED:]),
    }


def _has_title_to_lend(records: Records, resumed_names: list[str]) -> bool:
    """Tell whether the session has resumed work that was more than small talk."""
    if not resumed_names:
        return False
    resumed = records.named(resumed_names[-1])
    return resumed is None or resumed.header.get("title") != titles.UNTITLED


def _given_name(talk: Conversation, state: State) -> str:
    """Return the name that the user has given to this session, cleared of secrets, or "".

    Claude Code keeps a name across /clear, although other work may follow. So a name that a session
    has only taken over does not count. If it goes on with the named work, labels.py finds the name.
    """
    is_taken_over = state.session.cleared and not talk.was_renamed
    if not talk.name or is_taken_over:
        return ""
    messages = of_kind([*talk.items, *talk.taken_back], "user", "reply")
    [name] = secrets.redacted([Item("notes", talk.name)], messages, talk.secrets_seen)
    return titles.shortened(name.text)
