"""Pairs each tool call with its result, and makes items of the work.

Every call is kept in a short form at once, unless it is a read. held.py also holds the newest
calls. When the scan is over they become items in full, reads included, and take the place of
their short forms. So only the few calls that may be shown whole cost time and memory.
"""

from __future__ import annotations

from eidos_hooks import Json, redact
from eidos_hooks.claude import value_at
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import background, results, surroundings, typed
from eidos_hooks.claude.transcript.buffer import ItemBuffer, Place, in_quotes
from eidos_hooks.claude.transcript.exposure import Exposure
from eidos_hooks.claude.transcript.held import NewestCalls
from eidos_hooks.claude.transcript.results import FinishedCall
from eidos_hooks.items import Item

MOST_WAITING = 200  # Calls that have no result yet, and results that have no call yet.
MOST_TODO_LISTS = 200
STARTED = ("async_launched", "teammate_spawned")  # The subagent's report comes later.


class Work:
    """Makes items of a transcript's calls, results and notices, which it must get in order."""

    def __init__(self, buffer: ItemBuffer) -> None:
        self.background = background.Background()
        self.exposure = Exposure()
        self.todo_lists: dict[int, list[Json]] = {}  # Each list of TodoWrite, by its offset.
        self._buffer = buffer
        self._waiting: list[tuple[Json, Place]] = []  # The block of each call, and its place.
        self._turn_began_at = 0  # The offset of the newest prompt.
        self._early: dict[str, tuple[Json, Json]] = {}  # A result's row and block, by call id.
        self._newest = NewestCalls()

    def see_new_turn(self, offset: int) -> None:
        self._turn_began_at = offset

    def see_call(self, offset: int, row: Json, block: Json) -> None:
        if len(self._waiting) >= MOST_WAITING:
            self._add_unfinished(*self._waiting.pop(0))
        if block.get("name") in results.AGENTS:
            self._add_request(self._buffer.next_place(offset, row), Call.from_transcript(block))
        self._waiting.append((block, self._buffer.next_place(offset, row)))
        # The result of a quick call can be written before the call itself.
        if self._early and (early := self._early.pop(value_at(block, str, "id"), None)):
            self.see_result(offset, *early)

    def see_result(self, offset: int, row: Json, result: Json) -> list[Item]:
        """Keep the call that this result ends, and return what the user typed in its dialog."""
        block, place = self._stop_waiting_for(result.get("tool_use_id"), Place(offset, row))
        self.exposure.see_result(block, result)
        call = Call.from_transcript(block)
        finished = FinishedCall(call, result, value_at(row, dict, "toolUseResult"))
        typed_words = typed.in_dialog(row, result, call)
        # The words typed on rejecting a command or an edit say already which one it was.
        is_named = call.writes or call.tool in results.SHELLS
        is_rejected = is_named and bool(typed_words) and result.get("is_error")
        if not finished.has_failed and call.tool not in results.READS:
            self.background.see_success(finished, place)
        if not block:
            self._early = dict([*self._early.items()][-MOST_WAITING:])
            self._early[value_at(result, str, "tool_use_id")] = (row, result)
        elif not is_rejected:
            self._add_call(finished, place)
        return typed_words

    def see_notice(self, offset: int, row: Json, text: str) -> None:
        """Keep what a text says that stands in the user's place, and that the user did not type."""
        for number, whole in enumerate(self.background.items_in(text)):
            whole = self._buffer.next_place(offset, row).of(whole, f"notice{number}")
            self._buffer.add(background.shortened(whole), whole)

    def see_attached_file(self, offset: int, row: Json, file: Json) -> None:
        """Keep a file that Claude Code has read for an @ in a prompt, as if the model had."""
        call = Call("", "Read", {"file_path": value_at(file, str, "filePath")}, None)
        finished = FinishedCall(call, {"content": value_at(file, str, "content")}, {})
        self.exposure.see_result({"input": call.arguments}, finished.result)
        self._add_call(finished, self._buffer.next_place(offset, row))

    def give_up_waiting(self) -> None:
        """Keep each call that is still waiting as one that had no result."""
        for block, place in self._waiting:
            self._add_unfinished(block, place)
        self._waiting = []

    def newest_in_full(self) -> dict[int, Item]:
        """Return the newest calls with all that they read, wrote and returned, by their step."""
        items = {}
        for finished, place in self._newest.to_show_in_full():
            item = results.as_item(finished, results.NEWEST)
            items[place.step] = place.of(item, _part_name(finished.call))
        return items

    def _stop_waiting_for(self, call_id: Json, of_result: Place) -> tuple[Json, Place]:
        """Return a waiting call's block, which is empty if there is none, and its item's place.

        That is the result's place. But a result that comes after the next prompt belongs to the
        turn of its call, and is rewound or withheld with that.
        """
        for index, (block, of_call) in enumerate(self._waiting):
            if block.get("id") == call_id:
                del self._waiting[index]
                is_late = of_call.offset < self._turn_began_at
                return block, of_call if is_late else of_result._replace(step=of_call.step)
        return {}, of_result

    def _add_unfinished(self, block: Json, place: Place) -> None:
        call = Call.from_transcript(block)
        short = place.of(Item("unfinished", results.describe(call)), _part_name(call))
        self._buffer.add(short, short._replace(text=results.describe(call, results.WHOLE)))

    def _add_request(self, place: Place, call: Call) -> None:
        if task := call.given("prompt"):
            request = Item("request", task, _addressee(call))
            whole = place.of(request, f"task{_part_name(call)}")
            short = whole._replace(text=redact.without_middle(task, results.OLDER.call))
            self._buffer.add(short, whole)

    def _add_call(self, finished: FinishedCall, place: Place) -> None:
        call = finished.call
        if not finished.has_failed and self._is_told_otherwise(finished, place):
            return
        whole = None
        if self._buffer.is_wanted(place.step):
            whole = place.of(results.as_item(finished, results.WHOLE), _part_name(call))
            self._buffer.whole_step = whole
        if finished.has_failed or call.tool not in results.READS:
            short = place.of(results.as_item(finished, results.OLDER), _part_name(call))
            self._buffer.add(short, whole)
        if call.tool not in results.AGENTS:  # A report is kept in full however old it is.
            self._newest.add(finished, place)

    def _is_told_otherwise(self, finished: FinishedCall, place: Place) -> bool:
        """Note what a successful call has changed, and tell whether it needs no item of its own."""
        call, _, outcome = finished
        if call.tool == "ExitPlanMode" and (path := value_at(outcome, str, "filePath")):
            plan = surroundings.plan_item(path, value_at(outcome, str, "plan"))
            self._buffer.add(place._replace(step=0).of(plan, "plan"))
        elif (todos := call.todos()) is not None:
            self.todo_lists[place.offset] = todos
            self.todo_lists = dict([*self.todo_lists.items()][-MOST_TODO_LISTS:])
        elif call.tool == "TaskOutput":
            if ending := self.background.fetched(value_at(outcome, dict, "task"), results.WHOLE):
                whole = place.of(ending, _part_name(call))
                self._buffer.add(background.shortened(whole), whole)
            return bool(ending)
        return call.tool in results.AGENTS and outcome.get("status") in STARTED


def _addressee(call: Call) -> str:
    """Return the words that say which subagent was asked, and for what."""
    facts = [results.for_task(call.given("description"))]
    if call.given("subagent_type") not in ("", "general-purpose"):
        facts.append(f"of the type {in_quotes(call.given('subagent_type'))}")
    if call.given("name"):
        facts.append(f"named {in_quotes(call.given('name'))}")
    return ", ".join(filter(None, facts))


def _part_name(call: Call) -> str:
    """Return what tells a call from the others of its row, in an item's id."""
    return f"call{call.id[-6:]}"
