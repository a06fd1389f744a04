"""Reads a conversation as the user had it: its items, without what was rewound or withdrawn.

`read` is the way in. It scans a session's transcript and those of its subagents, and puts in front
the transcript that the session continues, if there is one.
"""

from __future__ import annotations

import bisect
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import transcript, value_at
from eidos_hooks.claude.transcript import turns
from eidos_hooks.claude.transcript.rewinds import NOTHING, Undone
from eidos_hooks.claude.transcript.scan import Scan, Watcher
from eidos_hooks.items import Item, of_kind

# Of a longer transcript so many bytes are read: an eighth from its start, and then its end.
SIZE_LIMIT = 400 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_EARLIER = 10  # Transcripts that continue one another.
OF_THE_MOMENT = ("running", "goal", "folder")  # These say how things stand at a transcript's end.
INHERITED = -1  # This is the offset of an item from a transcript that the session continues.
OFFERS_PLAN = "ExitPlanMode"
PLAN_APPROVED = "The user approved the plan, and had the context cleared for it."


class Conversation(NamedTuple):
    """All that a session's transcript tells."""

    items: list[Item]
    taken_back: list[Item]  # The items that were rewound or withdrawn.
    secrets_seen: set[str]  # The secrets in results, of which no item need have the whole.
    undone: Undone  # The offsets of what was taken back.
    prompts: Sequence[int]  # The offset of each prompt, whoever sent it.
    compactions: list[int]  # The offset of each compaction.
    todos: list[Json]  # The task list, on versions that keep it in no file.
    branch: str
    folders: list[str]  # The working folders in which prompts were sent.
    began: str  # The timestamp of the conversation's first row, which a fork has too.
    first_written: str  # The timestamp of the first row of any kind.
    name: str  # The user has given the session this name, as with /rename.
    was_renamed: bool  # The session did not have that name from its start.
    has_rename_command: bool  # The transcript has a /rename, which in a fork may be a copy.
    named_between: Sequence[str]  # The rows just before and after its name have these timestamps.
    is_headless: bool
    is_partial: bool  # The start or the middle could not be read.
    left_out: list[str]  # What could not be read or kept, in words.
    whole_step: Item | None  # The step that `read` was asked for, with nothing cut from it.

    def lacks_start(self, stored_began: str) -> bool:
        """Tell whether a record's `began` is of a row that the transcript no longer starts with.

        Release 0.4 stored the time of the first row of any kind.
        """
        return stored_began not in ("", self.began, self.first_written)

    def is_turn_undone(self, size_at_prompt: int) -> bool:
        """Tell whether a turn was rewound, given the transcript's size just before its prompt."""
        index = bisect.bisect_left(self.prompts, size_at_prompt)
        return index < len(self.prompts) and self.prompts[index] in self.undone


def read(
    path: str,
    *,
    rewound: range = NOTHING,
    is_in_turn: bool = False,
    before_idle: range = NOTHING,
    watcher: Watcher | None = None,
    tasks: Mapping[str, str] | None = None,
    is_withheld: Callable[[str], bool] = lambda session: False,
    wanted_step: int = 0,
) -> Conversation:
    """Read the conversation in a transcript. It is empty if there is no such file.

    rewound      is a rewind that the transcript does not show yet.
    is_in_turn   says that a turn is running, so that the model may have yet to answer.
    before_idle  has the offsets after which their process was seen to be idle. A last prompt among
                 them that has no answer was withdrawn. Any other may have been cut off.
    watcher      is shown every row of the session's own transcript.
    tasks        ran in the background when the session began: the text of each, by its id.
    is_withheld  tells by a session's id whether it is to be left out, if this one continues it.
    wanted_step  is the number of a step to give in `whole_step`.
    """
    earlier = _EarlierTranscripts(wanted_step, is_withheld)
    scan = earlier.new_scan(path)
    for task, text in (tasks or {}).items():
        scan.work.background.running[task] = Item("running", text, id=task)
        scan.work.background.start_times[task] = ""
    size = transcript.size(path)
    _read_sections(scan, size, watcher)
    withdrawn = NOTHING
    if not is_in_turn:
        if scan.turns.ends_in_call:
            scan.turns.end(turns.CUT_OFF, size - 1, {})
        if scan.unanswered and scan.unanswered.offset in before_idle:
            withdrawn = range(scan.unanswered.offset, size)
        elif scan.unanswered:
            scan.turns.end(turns.UNANSWERED, scan.unanswered.offset + 1, scan.unanswered.row)
    own = _assemble(path, scan, [rewound, withdrawn], is_cut_short=False)
    return earlier.put_in_front(own, scan)


def read_subagent(session_path: str, agent: str) -> Conversation:
    """Read the conversation of one subagent of a session, in the middle of its work.

    Its steps have no numbers, as `eidos.py show` knows only those of the main conversation.
    """
    path = subagent_path(session_path, agent)
    scan = Scan(path, of_subagent=True)
    _read_sections(scan, transcript.size(path))
    own = _assemble(path, scan, [], is_cut_short=False)
    return own._replace(items=[item._replace(step=0) for item in own.items])


def subagent_path(session_path: str, agent: str) -> str:
    """Return the path of the transcript of one subagent of a session."""
    return os.path.join(_subagents_folder(session_path), f"agent-{agent}.jsonl")


def _subagents_folder(session_path: str) -> str:
    return os.path.join(session_path.removesuffix(".jsonl"), "subagents")


def _read_sections(scan: Scan, size: int, watcher: Watcher | None = None, until: str = "") -> bool:
    """Read as much of a file as SIZE_LIMIT allows, and tell whether the row `until` was met."""
    sections = [(0, size)]
    if size > SIZE_LIMIT:
        sections = [(0, SIZE_LIMIT // 8), (size - SIZE_LIMIT * 7 // 8, size)]
    return any(scan.read(start, end, watcher, until) for start, end in sections)


def _assemble(
    path: str, scan: Scan, also_undone: list[range], *, is_cut_short: bool
) -> Conversation:
    """Make a conversation of a finished scan. One that `is_cut_short` ends before its file does."""
    items = _with_first_prompt_first(scan.finish())
    subagents = _read_subagents(path, scan, items, only_called=is_cut_short)
    items = sorted(items + subagents.items, key=lambda item: item.offset)
    items += scan.work.background.running.values()
    undone = Undone([*scan.rewinds.undone(), *also_undone])
    todo_lists = [todos for offset, todos in scan.work.todo_lists.items() if offset not in undone]
    is_too_long = transcript.size(path) > SIZE_LIMIT
    left_out = [f"the middle of a transcript of over {SIZE_LIMIT >> 20} MB"] if is_too_long else []
    left_out += subagents.left_out + scan.buffer.left_out()
    if scan.lines.skipped:
        left_out.append("rows of the transcript that are too large to read")
    whole_step = scan.buffer.whole_step
    standing = [item for item in items if item.offset not in undone]
    return Conversation(
        items=scan.surroundings.settle(standing, undone),
        taken_back=[item for item in items if item.offset in undone],
        secrets_seen=scan.work.exposure.secrets() | subagents.secrets_seen,
        undone=undone,
        prompts=scan.prompts,
        compactions=[offset for offset in scan.compactions if offset not in undone],
        todos=todo_lists[-1] if todo_lists else [],
        branch=scan.branch.name,
        folders=scan.folders,
        began=scan.began or scan.first_written,
        first_written=scan.first_written,
        name=scan.name,
        was_renamed=scan.was_renamed,
        has_rename_command=scan.has_rename_command,
        named_between=scan.named_between,
        is_headless=scan.is_headless,
        is_partial=is_too_long,
        left_out=left_out,
        whole_step=whole_step if whole_step and whole_step.offset not in undone else None,
    )


def _with_first_prompt_first(items: list[Item]) -> list[Item]:
    """Put the first prompt before its reply, which old versions can write the other way round."""
    prompts = of_kind(items, "user", "headless")
    if prompts and "" < prompts[0].time < items[0].time:
        items.remove(prompts[0])
        items.insert(0, prompts[0]._replace(offset=items[0].offset))
    return items


class SubagentWork(NamedTuple):
    """What the main conversation needs to know of its subagents' transcripts."""

    items: list[Item]
    secrets_seen: set[str]
    left_out: list[str]


def _read_subagents(
    path: str, main: Scan, main_items: list[Item], *, only_called: bool
) -> SubagentWork:
    """Read the subagents' edits, and what the user typed in their dialogs.

    Each item gets the offset that the main transcript had at its time. `only_called` leaves out the
    subagents whose call the main scan has not met, as those may have come later.
    """
    called_at = main.work.background.subagents
    times = list(itertools.accumulate((item.time for item in main_items), max))
    work = SubagentWork([], set(), [])
    budget = SUBAGENTS_LIMIT
    for file in transcript.in_folder(_subagents_folder(path)):
        agent = os.path.basename(file).removeprefix("agent-").removesuffix(".jsonl")
        if only_called and agent not in called_at:
            continue
        budget -= transcript.size(file)
        if budget < 0 or not os.access(file, os.R_OK):
            work.left_out.append("what happened in the earliest subagents")
            break
        scan = Scan(file, of_subagent=True)
        scan.read(0, transcript.size(file))
        work.secrets_seen.update(scan.work.exposure.secrets())
        for item in of_kind(scan.buffer.items(), "user", "headless", "edit"):
            count_before = bisect.bisect(times, item.time) if item.time else 0
            offset = main_items[count_before - 1].offset if count_before else 0
            offset = max(offset, called_at.get(agent, 0))
            about = item.about or "by a subagent"
            item = item._replace(started=main.work.background.start_times.get(agent, ""))
            work.items.append(item._replace(offset=offset, about=about, step=0))
    work.items.sort(key=lambda item: item.time)
    return work


class _EarlierTranscripts:
    """Reads the transcripts that a session continues, each only once and MOST_EARLIER at most.

    Two kinds of session open with a prompt that names such a transcript. --fork-session copies only
    what follows the last compaction, and so opens with its summary. And a plan that was approved
    with "clear context" opens a session by itself.
    """

    def __init__(self, wanted_step: int, is_withheld: Callable[[str], bool]) -> None:
        self._wanted_step = wanted_step
        self._is_withheld = is_withheld
        self._before: dict[Scan, Conversation | None] = {}  # What each scan's opening continues.

    def new_scan(self, path: str) -> Scan:
        """Return a scan that numbers its steps on from those which have led to its plan."""
        return Scan(path, wanted_step=self._wanted_step, steps_before_plan=self._last_step_before)

    def put_in_front(self, own: Conversation, scan: Scan) -> Conversation:
        """Return a scan's conversation, after whatever its opening continues."""
        earlier = self._continued_by(scan)
        if earlier is None:
            return own
        own.secrets_seen.update(earlier.secrets_seen)
        earlier_session = os.path.basename(scan.continued_transcript()).removesuffix(".jsonl")
        if not earlier.items or self._is_withheld(earlier_session):
            left_out = [*own.left_out, "the start, whose session is paused or gone"]
            return own._replace(is_partial=True, left_out=left_out)
        inherited = [item for item in earlier.items if item.kind not in OF_THE_MOMENT]
        inherited = [item._replace(offset=INHERITED) for item in inherited]
        inherited_ids = {item.id for item in inherited}
        return own._replace(
            items=inherited + [item for item in own.items if item.id not in inherited_ids],
            todos=own.todos or earlier.todos,
            folders=earlier.folders + own.folders,
            began=earlier.began or own.began,
            first_written=earlier.first_written or own.first_written,
            is_partial=earlier.is_partial or own.is_partial,
            left_out=earlier.left_out + own.left_out,
            whole_step=earlier.whole_step or own.whole_step,
        )

    def _last_step_before(self, scan: Scan) -> int:
        earlier = self._continued_by(scan)
        return _last_step(earlier.items) if earlier else 0

    def _continued_by(self, scan: Scan) -> Conversation | None:
        if scan not in self._before and len(self._before) < MOST_EARLIER:
            self._before[scan] = None  # It counts towards the limit while it is being read.
            self._before[scan] = self._read_before(scan)
        return self._before.get(scan)

    def _read_before(self, scan: Scan) -> Conversation | None:
        path = scan.continued_transcript()
        if os.path.basename(path) in ("", os.path.basename(scan.path)):
            return None
        if scan.opening.get("planContent"):
            path = os.path.join(os.path.dirname(scan.path), os.path.basename(path))
            return _up_to_approval(self._read(path), value_at(scan.opening, str, "timestamp"))
        forked_at = next(iter(scan.compactions.values()), "")
        return self._read(path, until=forked_at) if forked_at else None

    def _read(self, path: str, until: str = "") -> Conversation:
        """Read a continued transcript up to the row with the uuid `until`, or else to its end.

        If no row has that uuid, the file is not the one that was forked, and nothing of it counts.
        """
        scan = self.new_scan(path)
        has_met_row = _read_sections(scan, transcript.size(path), until=until)
        if until and not has_met_row:
            scan = Scan(path)
        return self.put_in_front(_assemble(path, scan, [], is_cut_short=bool(until)), scan)


def _up_to_approval(planning: Conversation, approved_at: str) -> Conversation:
    """Return a session as it stood when its plan was approved with "clear context".

    The user may have gone on with it since. Its own last rows can be a moment later than the
    approval, so the time only tells which prompts have come afterwards.
    """

    def is_no_later_prompt(item: Item) -> bool:
        is_prompt = item.kind in ("user", "headless", "choice") and not item.about
        return not (is_prompt and "" < approved_at < item.time)

    items = _with_approval(list(itertools.takewhile(is_no_later_prompt, planning.items)))
    whole_step = planning.whole_step
    if whole_step:
        kept = next((item for item in items if item.step == whole_step.step), None)
        if kept:
            whole_step = whole_step._replace(kind=kept.kind, about=kept.about)
        elif whole_step.step > _last_step(items):
            whole_step = None
    return planning._replace(items=items, whole_step=whole_step)


def _with_approval(items: list[Item]) -> list[Item]:
    """End the items with the approval, which Claude Code writes as a rejection and an Escape."""
    for index, item in reversed(list(enumerate(items))):
        if item.kind == "user":
            break
        if item.kind == "unfinished" and item.text.startswith(OFFERS_PLAN):
            offer = item._replace(kind="call", text=OFFERS_PLAN, about="")
            endings = of_kind(items[index:], "ending")[:1]
            return [*items[:index], offer, *(end._replace(about=PLAN_APPROVED) for end in endings)]
    return items


def _last_step(items: list[Item]) -> int:
    return max((item.step for item in items), default=0)
