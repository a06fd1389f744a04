"""Makes one pass over one transcript file, and hands each row to the part that reads its kind."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable

from eidos_hooks import Json, redact
from eidos_hooks.claude import bridge, objects_at, transcript, value_at, voices
from eidos_hooks.claude.events import without_plugins_name
from eidos_hooks.claude.transcript import background, marks, results, surroundings, turns, typed
from eidos_hooks.claude.transcript.branch import Branch
from eidos_hooks.claude.transcript.buffer import ItemBuffer, Place, in_quotes
from eidos_hooks.claude.transcript.lines import Lines
from eidos_hooks.claude.transcript.repeats import Repeats
from eidos_hooks.claude.transcript.rewinds import Rewinds
from eidos_hooks.claude.transcript.work import Work
from eidos_hooks.items import KINDS, Item
from eidos_hooks.prose import resume_request

Watcher = Callable[[int, dict[str, Json]], None]  # It is given a row's offset, and the row.

NAMED_TRANSCRIPT = r"read the full transcript at: (.+\.jsonl)"
IMAGE_SOURCE = r"(?m)^\[Image:? source: (.+?)(?:, original \d+x\d+.*)?\]$"
BRANCH_NAME = r" \(Branch(?: \d+)?\)$"  # /branch makes up a name with this ending.
RENAMED = "<local-command-stdout>Session renamed to"
MOST_FOLDERS = 20


class Scan:
    """Holds what one pass over a transcript has found. A place is the offset of a row's start."""

    def __init__(
        self,
        path: str,
        *,
        of_subagent: bool = False,
        wanted_step: int = 0,
        steps_before_plan: Callable[[Scan], int] = lambda scan: 0,
    ) -> None:
        """`steps_before_plan` gives the last step of the session whose plan has opened this one."""
        self.path = path
        self.lines = Lines(path, of_subagent=of_subagent)
        self.buffer = ItemBuffer(wanted_step)
        self.turns = turns.Turns(self.buffer)
        self.work = Work(self.buffer)
        self.surroundings = surroundings.Surroundings(self.buffer)
        self.rewinds = Rewinds()
        self.branch = Branch()
        self.began = ""  # The timestamp of the conversation's first row, which a fork has too.
        self.first_written = ""  # The timestamp of the first row of any kind.
        self.name = ""  # The user has given the session this name, as with /rename.
        self.was_renamed = False  # The session did not have that name from its start.
        self.has_rename_command = False  # In a fork, the command may be a copy.
        self.named_between: list[str] = []  # The timestamps just before and after the name.
        self.folders: list[str] = []  # The working folders in which prompts were sent.
        self.is_headless = False  # Programs have sent it prompts, and no person has.
        self.compactions: dict[int, str] = {}  # The uuid of each, by its offset.
        self.prompts = array("q")  # The offset of each prompt, whoever sent it.
        self.unanswered: Place | None = None  # The last prompt, if Escape may have withdrawn it.
        self.opening: Json = {}  # The first prompt's row, if that is a summary or a plan.
        self._of_subagent = of_subagent
        self._steps_before_plan = steps_before_plan
        self._repeats = Repeats()
        self._seen_notes: set[str] = set()  # The uuids of the notes that the bridge has added.
        self._last_timestamp = ""
        self._has_prompt = False
        self._follows_wake_up = False

    def read(self, start: int, end: int, watcher: Watcher | None = None, until: str = "") -> bool:
        """Read a range of the file. Stop before the row with the uuid `until`, and tell if so."""
        previous_uuid = ""
        for offset, row in self.lines.rows(start, end):
            uuid = value_at(row, str, "uuid")
            if until and uuid == until:
                return True
            if not self._repeats.is_repeat(row, uuid):
                self._see_row(offset, row, previous_uuid)
                if watcher:
                    watcher(offset, row)
            previous_uuid = uuid or previous_uuid
        return False

    def finish(self) -> list[Item]:
        """Settle what is still open at the file's end, and return all items in their order."""
        self.turns.keep_answers()
        self.work.give_up_waiting()
        newest = self.work.newest_in_full()
        items = [item for item in self.buffer.items() if item.step not in newest]
        items += newest.values()
        # What the user typed in a call's dialog shares its row, and comes after the call.
        return sorted(items, key=lambda item: (item.offset, KINDS[item.kind].whose == "user"))

    def continued_transcript(self) -> str:
        """Return the path of the transcript that the opening continues, or "".

        The last mention in the opening is Claude Code's own. Any before it is the model's.
        """
        mentions = re.findall(NAMED_TRANSCRIPT, transcript.text(self.opening))
        return str(mentions[-1]) if mentions else ""

    def _see_row(self, offset: int, row: dict[str, Json], previous_uuid: str) -> None:
        if timestamp := value_at(row, str, "timestamp"):
            self._see_timestamp(timestamp, is_conversation="uuid" in row)
        self.branch.see(row)
        self.surroundings.see_folder(row)
        kind = row.get("type")
        if kind == "assistant":
            self._see_response(offset, row)
        elif kind == "user" and (result_blocks := transcript.blocks(row, "tool_result")):
            for result in result_blocks:
                self._keep_words(offset, row, self.work.see_result(offset, row, result))
        elif kind == "user":
            self.rewinds.see(offset, row, previous_uuid)
            self._see_prompt(offset, row)
        elif kind == "attachment":
            self._see_attachment(offset, row)
        elif kind == "custom-title":
            self._see_name(value_at(row, str, "customTitle"))
        elif kind == "system":
            self.rewinds.see(offset, row, previous_uuid)
            self._follows_wake_up |= row.get("subtype") == "scheduled_task_fire"
            self.has_rename_command |= value_at(row, str, "content").startswith(RENAMED)
            if transcript.is_boundary(row):
                self.compactions[offset] = value_at(row, str, "uuid")

    def _see_timestamp(self, timestamp: str, *, is_conversation: bool) -> None:
        self.first_written = self.first_written or timestamp
        if is_conversation:  # The other rows are bookkeeping, which no fork copies.
            self.began = self.began or timestamp
        self._last_timestamp = timestamp
        if len(self.named_between) == 1:
            self.named_between.append(timestamp)

    def _see_name(self, name: str) -> None:
        """Note the session's name, which Claude Code writes again from time to time."""
        if name != self.name and not re.search(BRANCH_NAME, name):
            self.was_renamed = bool(self.first_written or self.name)
            self.name = name
            self.named_between = [self._last_timestamp]  # A name's own row has no time.

    def _see_response(self, offset: int, row: Json) -> None:
        self.unanswered = None
        self._follows_wake_up = False
        calls = transcript.blocks(row, "tool_use")
        has_only_calls = calls and len(calls) == len(row["message"]["content"])
        if not has_only_calls and (text := transcript.text(row)):
            self.turns.see_text(offset, row, text)
        for block in calls:
            self.turns.see_call(is_reply=results.sends_reply(value_at(block, str, "name")))
            self.work.see_call(offset, row, block)
            self.surroundings.see_call(block)

    def _see_prompt(self, offset: int, row: Json) -> None:
        """Read whatever stands in the user's place, other than a tool's result."""
        self.prompts.append(offset)
        self._note_folder(value_at(row, str, "cwd"))
        is_human = typed.is_marked_human(row)
        hosts_text = "" if is_human else transcript.text(row)
        if not self._has_prompt and (row.get("isCompactSummary") or row.get("planContent")):
            self.opening = self.opening or row
        # On some versions, a wake-up that the model has scheduled has no mark of its own.
        is_wake_up = self._follows_wake_up and not is_human
        self._follows_wake_up = False
        if is_wake_up or row.get("scheduledTaskId"):
            self._keep_scheduled_prompt(offset, row)
        plugin = typed.sending_plugin(row)
        if row.get("isCompactSummary"):
            self._see_summary(offset, row)
        elif row.get("planContent"):
            if row is self.opening:
                self.buffer.last_step = max(self.buffer.last_step, self._steps_before_plan(self))
            plan = surroundings.plan_item("", value_at(row, str, "planContent"))
            self.buffer.add(Place(offset, row).of(plan, "plan"))
            self._keep_words(offset, row, [typed.on_plan(row)])
        elif hosts_text.startswith(typed.BLOCK_FEEDBACK):
            self.turns.see_stop_request(hosts_text)
        elif hosts_text.startswith(typed.INTERRUPTION):
            self.unanswered = None
            self.turns.end(turns.INTERRUPTED, offset, row)
        elif not is_wake_up and (words := typed.in_prompt(row)):
            self._begin_turn(offset, row, words)
        elif plugin in bridge.NAMES and row.get("isMeta"):
            self._see_marks(offset, row, hosts_text)
        elif plugin and plugin not in bridge.NAMES and not row.get("isMeta"):
            self.turns.see_prompt()
            self._keep_plugins_prompt(offset, row, plugin, hosts_text)
        elif self._of_subagent and not (row.get("isMeta") or voices.sender_tag(hosts_text)):
            self.turns.see_prompt()
            task = Item("assignment", voices.without_additions(hosts_text))
            self.buffer.add(Place(offset, row).of(task))
        elif not row.get("isMeta") or voices.sender_tag(hosts_text):
            self.turns.see_prompt()
            self.work.see_notice(offset, row, hosts_text)
        else:  # This is the text of a command or a skill, a scheduled prompt, or an image's path.
            self.turns.keep_answers()
            self._keep_images(offset, row, hosts_text)
            self.surroundings.see_hidden_text(offset, row, hosts_text)

    def _see_summary(self, offset: int, row: Json) -> None:
        """Keep a compaction's summary, unless a handover of ours stands in its place."""
        # Some versions put their own opening back in front of ours.
        text = re.sub(turns.BEFORE_SUMMARY, "", transcript.text(row))
        if marks.is_in_place_of_summary(text):
            self.turns.keep_answers()
            self.buffer.last_step = max(self.buffer.last_step, marks.last_step_in(text))
        else:
            self.turns.see_summary(offset, row)

    def _begin_turn(self, offset: int, row: Json, words: str) -> None:
        self.work.see_new_turn(offset)
        self.work.background.end_wake_up_due_by(value_at(row, str, "timestamp"))
        if self.turns.ends_in_call:
            # The ending belongs to the turn before, which a rewind of this prompt leaves standing.
            self.turns.end(turns.CUT_OFF, offset - 1, row)
        command, arguments = _split_first_word(words)
        command = without_plugins_name(command)
        self.turns.see_prompt(asks_for_checkpoint=command == "/eidos-checkpoint")
        had_no_person = self.is_headless or not self._has_prompt
        self.is_headless = had_no_person and transcript.is_from_program(row)
        self._has_prompt = True
        self.unanswered = Place(offset, row) if typed.can_be_withdrawn(row) else None
        self._keep_words(offset, row, _without_steering(words, command, arguments))
        self.surroundings.see_command(row, command)

    def _see_attachment(self, offset: int, row: Json) -> None:
        attachment = value_at(row, dict, "attachment")
        if attachment.get("type") == "queued_command":
            self._see_queued_prompt(offset, row, attachment.get("prompt"))
        elif attachment.get("type") == "file":
            self.work.see_attached_file(offset, row, value_at(attachment, dict, "content", "file"))
        elif attachment.get("type") == "hook_additional_context":
            texts = list(map(str, value_at(attachment, list, "content")))
            if attachment.get("hookEvent") == "Stop":
                for text in texts:
                    self.turns.see_stop_request(text)
            self._see_marks(offset, row, "\n".join(texts))
        elif attachment.get("type") == "plugin_note" and attachment.get("plugin") in bridge.NAMES:
            self._see_bridges_note(offset, row, attachment)
        elif attachment.get("type") == "goal_status":
            self.surroundings.see_goal(offset, row, attachment)
        elif attachment.get("type") == "plan_mode":
            self.surroundings.see_plan_mode(offset, value_at(attachment, str, "planFilePath"))

    def _see_bridges_note(self, offset: int, row: Json, note: Json) -> None:
        """Read a note such as a handover. It is written once as held, and again when it is sent."""
        uuid = value_at(note, str, "rowUuid") or str(offset)
        if uuid not in self._seen_notes:
            self._seen_notes.add(uuid)
            texts = value_at(note, list, "heldContent") or value_at(note, list, "content")
            self._see_marks(offset, row, "\n".join(map(str, texts)))

    def _keep_scheduled_prompt(self, offset: int, row: Json) -> None:
        """Keep a scheduled prompt, or its reply would seem to answer the user's last one."""
        tasks = self.work.background
        text = typed.as_scheduled(row)
        message = tasks.see_scheduled_prompt(value_at(row, str, "scheduledTaskId"), text)
        tasks.end_wake_up_due_by(value_at(row, str, "timestamp"))
        whole = self.buffer.next_place(offset, row).of(message)
        output = redact.without_middle(whole.output, background.SHORT_PROMPT)
        self.buffer.add(whole._replace(output=output), whole)

    def _keep_plugins_prompt(self, offset: int, row: Json, plugin: str, text: str) -> None:
        message = Item("message", about=f"from the plugin {in_quotes(plugin)}", output=text)
        whole = self.buffer.next_place(offset, row).of(message)
        self.buffer.add(background.shortened(whole), whole)

    def _see_queued_prompt(self, offset: int, row: Json, prompt: Json) -> None:
        """Read a prompt or a notice that has arrived in the middle of a turn."""
        if words := typed.in_prompt(row):
            self._keep_words(offset, row, [Item("user", words)])
            return
        texts = [value_at(block, str, "text") for block in objects_at(prompt)]
        text = value_at(prompt, str) or "\n".join(texts)
        if plugin := typed.sending_plugin(row["attachment"]):
            self._keep_plugins_prompt(offset, row, plugin, text)
        else:
            self.work.see_notice(offset, row, text)

    def _see_marks(self, offset: int, row: Json, text: str) -> None:
        self.buffer.last_step = max(self.buffer.last_step, marks.last_step_in(text))
        for link in marks.links_in(text):
            item = Item("resumed", text=link.last_item_id, about=link.record_name)
            self.buffer.add(Place(offset, row).of(item, link.record_name))

    def _keep_words(self, offset: int, row: Json, messages: list[Item]) -> None:
        for number, item in enumerate(messages):
            if transcript.is_headless(row) and item.kind == "choice":
                continue
            if transcript.is_headless(row):
                item = item._replace(kind="headless")
            if item.text.strip():
                self.buffer.add(self.buffer.next_place(offset, row).of(item, str(number)))

    def _keep_images(self, offset: int, row: Json, text: str) -> None:
        """Keep the paths of the images in a prompt, which Claude Code gives in the next row."""
        if text.startswith("[Image"):
            for number, path in enumerate(re.findall(IMAGE_SOURCE, text)):
                self.buffer.add(Place(offset, row).of(Item("image", path), f"image{number}"))

    def _note_folder(self, folder: str) -> None:
        if (
            folder
            and folder.isprintable()
            and folder not in self.folders
            and len(self.folders) < MOST_FOLDERS
        ):
            self.folders.append(folder)


def _split_first_word(words: str) -> tuple[str, str]:
    first, *rest = words.split(None, 1) or [""]
    return first, "".join(rest)


def _without_steering(words: str, command: str, arguments: str) -> list[Item]:
    """Return what a prompt says, which is nothing for a command that only steers eidos."""
    if command == "/eidos-resume":
        wanted, prompt = resume_request.parse(arguments)
        says_which_work = wanted not in ("", prompt) and not wanted.isdecimal()
        choice = [Item("choice", wanted)] if says_which_work else []
        return [*choice, Item("user", prompt)]
    if command == "/eidos-fresh" or (command == "/eidos-checkpoint" and not arguments):
        return []
    return [Item("user", words)]
