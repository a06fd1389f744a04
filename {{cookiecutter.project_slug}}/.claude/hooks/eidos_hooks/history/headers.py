"""Describes a session in the header of its snapshot. records.py explains each key."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import transcript, value_at
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.history import secrets, titles, worktrees
from eidos_hooks.history.changes import Baseline
from eidos_hooks.history.records import Record, Records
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
        "name": _given_name(talk, state, previous),
        "branch": (talk.branch or branch)[:LONGEST_BRANCH],
        "worktree": worktrees.is_in_worktree(records.store.project, last_folder),
        "headless": is_headless and not state.session.was_attended,
        "complete": True,
        "began": previous.began if previous and talk.lacks_start(previous.began) else talk.began,
        "own_from": own_from(state, talk.items + talk.taken_back, previous),
        "follows": " ".join(resumed_names[-MOST_FOLLOWED:]),
    }


def own_from(state: State, items: list[Item], snapshot: Record | None) -> str:
    """Return the time from which a session's items are surely its own, or "" if that is unknown.

    A fork's transcript does not tell which rows are copies. So this is known only if a hook has
    seen the session begin. The snapshot keeps the answer once the state has expired.
    """
    if snapshot and snapshot.header.get("own_from"):
        return str(snapshot.header["own_from"])
    if state.session.forked_at:
        return transcript.timestamp(state.session.forked_at)
    began_empty = Baseline.of(state).began_at and not state.session.continues
    times = [item.time for item in items if item.time and item.offset != conversation.INHERITED]
    return min(times, default="") if began_empty else ""


def _has_title_to_lend(records: Records, resumed_names: list[str]) -> bool:
    """Tell whether the session has resumed work that was more than small talk."""
    if not resumed_names:
        return False
    resumed = records.named(resumed_names[-1])
    return resumed is None or resumed.header.get("title") != titles.UNTITLED


def _given_name(talk: Conversation, state: State, previous: Record | None) -> str:
    """Return the name that the user has given to this session, cleared of secrets, or "".

    Claude Code keeps a name across /clear and in a fork, although other work may follow, and the
    named session may be forgotten. So a name that a session has only taken over does not count. If
    it goes on with the named work, labels.py finds the name.
    """
    if talk.was_renamed:
        given = talk.name
    elif previous:
        given = previous.given_name
    else:
        # A name that is given right after /clear can stand in the first row, as a kept one does.
        is_kept_by_clear = state.session.cleared and not talk.has_rename_command
        is_taken_over = is_kept_by_clear or state.session.forked_at
        given = "" if is_taken_over else talk.name
    if not given:
        return ""
    messages = of_kind([*talk.items, *talk.taken_back], "user", "reply")
    [name] = secrets.redacted([Item("notes", given)], messages, talk.secrets_seen)
    return titles.shortened(name.text)
