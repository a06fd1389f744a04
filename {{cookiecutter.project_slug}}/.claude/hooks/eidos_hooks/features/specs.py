"""Tells the model which specs there are, and gives it the tldr of one whose files it touches."""

from __future__ import annotations

from eidos_hooks import SCRIPT, SPECS
from eidos_hooks.claude.events import Prompt, Start, ToolCall
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs, Tell
from eidos_hooks.specs import catalog, mentions
from eidos_hooks.specs.listing import Listing
from eidos_hooks.util import files, fitting

ROOM_FOR_OVERVIEW = 1200
ROOM_FOR_COUNT = 40  # The line that counts the unnamed specs fits into this many characters.
# The starter spec is about these hooks and not about the project, so it is listed only once the
# user has changed it. The digests are of its words in each release.
STARTER = "eidos/spec - context tracking - the model knows how full its window is.md"
STARTER_DIGESTS = (1215098373, 1436577758, 528520721)


def on_start(event: Start, context: Context) -> Outputs:
    """Give the model an overview of the specs, unless it has one already."""
    # This key belongs to the eidos plugin, which then lists the specs itself.
    is_listed_elsewhere = context.config.is_on("specs_and_concepts", default=False)
    if is_listed_elsewhere or context.in_subagent:
        return
    if event.is_continued and context.still_holds(outputs.text("new-spec")):
        return
    names = _spec_names(context.root)
    room = min(ROOM_FOR_OVERVIEW, context.room)
    text = _overview(names, room)
    if fitting.size(text) <= room:
        yield Tell(text)


def _spec_names(root: str) -> list[str]:
    """List the specs' paths below eidos/, the most recently changed first."""
    specs = [file for file in Listing(root, SPECS).files if file.is_named_like_a_spec]
    specs = [file for file in specs if not _is_unchanged_starter(root, file.path)]
    specs.sort(key=lambda file: (-file.changed, file.path))
    return [file.path.removeprefix(f"{SPECS}/") for file in specs]


def _is_unchanged_starter(root: str, path: str) -> bool:
    if path != STARTER:
        return False
    try:
        words = files.read_text(f"{root}/{path}").split()
    except OSError:
        return False
    return fitting.digest(" ".join(words)) in STARTER_DIGESTS


def _overview(names: list[str], room: int) -> str:
    """Return as many of the specs' names as fit the room, and advice on writing a new spec."""
    advice = outputs.text("new-spec")
    if not names:
        return advice
    lines = [outputs.text("specs")]
    room -= fitting.size(lines[0] + advice) + ROOM_FOR_COUNT
    for number, name in enumerate(names):
        line = f"- {name}"
        room -= fitting.size(line) + 1
        if room < 0:
            lines.append(f"… and {len(names) - number:,} more.")
            break
        lines.append(line)
    return "\n".join([*lines, advice])


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Send the tldr of each spec that maps a file which the prompt names as @file."""
    if "@" not in event.text:
        return
    named = mentions.in_prompt(event.text, context)
    yield from _notes([mention.path for mention in named if mention.is_inside], context)


def on_tool(event: ToolCall, context: Context) -> Outputs:
    """Send the tldr of each spec that maps a file which the call names."""
    call = event.call
    named = mentions.in_call(call, context)
    if not call.file:
        named += mentions.by_wildcard(named, context)
    paths = []
    for mention in named:
        is_mere_word = not call.target and not mention.exists and "/" not in mention.path
        # The model is told to run it for `show` and `search`, which is no work on that file.
        runs_our_script = not call.target and mention.path == SCRIPT
        if mention.is_inside and not (is_mere_word or runs_our_script):
            paths.append(mention.path)
    yield from _notes(paths, context, subject="This file" if call.file else "")


def _notes(paths: list[str], context: Context, subject: str = "") -> list[Note]:
    """Make a note for each spec that maps one of the paths. It names the subject, or that path."""

    def make_notes() -> list[Note]:
        notes = []
        for spec in catalog.specs(context.store, context.log, near=paths):
            mapped_path = next(filter(spec.maps, paths), "")
            if mapped_path:
                tldr = spec.tldr or "(no tldr)"
                text = outputs.text("spec", file=subject or mapped_path, path=spec.path, tldr=tldr)
                notes.append(Note(text, spec.path, spec.version))
        return notes

    return context.state.without_lock(make_notes) if paths else []
