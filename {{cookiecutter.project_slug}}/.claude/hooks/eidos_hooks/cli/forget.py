"""Forgets a record, a session or all of them, and says what Claude Code itself still holds."""

from __future__ import annotations

import os
from argparse import Namespace

from eidos_hooks.claude import environment, project_sessions
from eidos_hooks.history import contents, forgetting, labels, titles
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.forgetting import Plan
from eidos_hooks.history.records import SHORT_ID, Record, Records, names_session
from eidos_hooks.storage import migration, seen
from eidos_hooks.storage.store import Store, UnsavedError

MOST_PATHS = 10  # Of more transcripts than this, only the folders are named.


def run(store: Store, arguments: Namespace) -> int:
    if bool(arguments.what) == arguments.all:
        raise ValueError(
            f"give a record's number, a session's id, or --all. See: {_listing_command(store)}"
        )
    migration.run(store)
    catalog = Catalog(store)
    plan = forgetting.plan_for_all(catalog) if arguments.all else _plan(catalog, arguments.what)
    if not (plan.sessions or plan.records):
        print("There is nothing to forget.")
        return 0
    changes = _describe_changes(catalog.records, plan)  # The titles go with the records.
    if not arguments.dry_run:
        try:
            forgetting.carry_out(catalog.records, plan)
        except (OSError, UnsavedError) as error:
            raise ValueError(f"not all is forgotten: {error}. Mend that, and try again.") from None
    print("This would go:" if arguments.dry_run else "This is gone:")
    print("\n".join(f"  {change}" for change in changes))
    for line in (*_describe_relatives(store, plan), *_describe_open_sessions(plan)):
        print(line)
    print("\n".join(_describe_what_stays(plan)))
    if arguments.dry_run:
        print("Nothing was changed, because of --dry-run.")
    return 0


def _listing_command(store: Store) -> str:
    return f"{store.copy.command} checkpoints"


def _plan(catalog: Catalog, wanted: str) -> Plan:
    """Plan for the record or the session that the user has named."""
    sessions = [each for each in forgetting.known_sessions(catalog) if names_session(wanted, each)]
    if len(sessions) > 1:
        raise ValueError(f"{wanted} may be any of these sessions: {', '.join(sessions)}")
    if sessions:
        return forgetting.plan_for_session(catalog, sessions[0])
    if record := catalog.records.find(wanted):
        return forgetting.plan_for_record(catalog, record)
    listing = _listing_command(catalog.store)
    raise ValueError(f"there is no record or session {wanted}. See: {listing}")


def _describe_changes(records: Records, plan: Plan) -> list[str]:
    def describe(record: Record) -> str:
        # A borrowed title must not pass for the session's own words, which are all that goes.
        is_borrowed = contents.title(records, record) == titles.BORROWED
        label = f'"{labels.of_record(records, record)}"'
        label = f"which went on from {label}" if is_borrowed else label
        return f"{record.file_name} of the session {record.session[:SHORT_ID]}, {label}"

    lines = [describe(record) for record in plan.records]
    with_records = {record.session for record in plan.records}
    for session in plan.sessions:
        if session not in with_records:
            lines.append(f"The session {session[:SHORT_ID]}, which has no record")
    for session in plan.copies:
        lines.append(f"The same words in the session {session[:SHORT_ID]}. The rest of it stays")
    for record in plan.rewritten:
        if record.session not in plan.copies:
            lines.append(f"What {record.file_name} retells of it. The rest of that stays")
    if plan.sessions:
        whose = "its" if len(plan.sessions) == 1 else "their"
        lines.append(f"{whose.capitalize()} state, and {whose} lines in the audit log")
    return [*lines, "The caches, and the log of errors"]


def _describe_relatives(store: Store, plan: Plan) -> list[str]:
    """Name the sessions that stay although they know of the work, and say how they go too."""
    reasons = dict.fromkeys(plan.heirs, "went on from it, so Claude's replies there may retell it")
    for keeper in plan.keepers:
        reasons[keeper] = "has some of the same words, and keeps them, as they may be its own"
    lines = []
    for session, reason in reasons.items():
        if not seen.read(store, session).is_forgotten:
            command = f"{store.copy.command} forget {session[:SHORT_ID]}"
            lines.append(f"The session {session[:SHORT_ID]} {reason}. To forget it too: {command}")
    return lines


def _describe_open_sessions(plan: Plan) -> list[str]:
    open_sessions = {session for _, session, _ in project_sessions.open_now()}
    lines = []
    for session in _sessions_that_had_it(plan):
        if session in open_sessions:
            line = f"The session {session[:SHORT_ID]} is open, and Claude still knows it there."
            if session in plan.sessions:
                line += " eidos saves nothing more of that session."
            lines.append(f"{line} Type /clear in it.")
    return lines


def _describe_what_stays(plan: Plan) -> list[str]:
    """Name the files of Claude Code's that still have the words."""
    paths = list(filter(None, map(environment.transcript_of, _sessions_that_had_it(plan))))
    if not paths:
        lines = ["Claude Code has no transcript of it any more."]
    else:
        lines = ["Claude Code's own transcripts still hold it, until you or its clean-up remove:"]
        if len(paths) > MOST_PATHS:
            folders = sorted({os.path.dirname(path) for path in paths})
            lines += [f"  All but eidos/ in {folder}" for folder in folders]
        else:
            side_folders = [path.removesuffix(".jsonl") for path in paths]  # They hold subagents.
            lines += [f"  {path}" for path in paths + list(filter(os.path.isdir, side_folders))]
    if os.path.isfile(environment.prompt_history()):
        lines.append(f"Claude Code also keeps typed prompts in {environment.prompt_history()}")
    return lines


def _sessions_that_had_it(plan: Plan) -> list[str]:
    """List the sessions in which the words were said, copied or handed over."""
    return list(dict.fromkeys([*plan.sessions, *plan.copies, *plan.heirs]))
