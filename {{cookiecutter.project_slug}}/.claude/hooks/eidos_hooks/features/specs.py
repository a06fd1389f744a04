"""Tells the model which specs there are, and gives it the tldr of one whose files it touches."""

from __future__ import annotations

from eidos_hooks import SPECS
from eidos_hooks.claude.events import Prompt, Start, ToolCall
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs, Tell
from eidos_hooks.specs import catalog
from eidos_hooks.specs.listing import Listing
from eidos_hooks.util import files, fitting

LIST_LIMIT = 1200
ROOM_FOR_COUNT = 40
# The starter spec is about these hooks, and not the project. These are digests of its words in each
# release.
STARTER = "eidos/spec - context tracking - the model knows how full its window is.md"
STARTER_DIGESTS = (973151630112504396, 110462487052988414, 389506103900503795)


def on_start(event: Start, context: Context) -> Outputs:
    is_listed_elsewhere = context.config.is_on("specs_and_concepts", default=False)
    if is_listed_elsewhere or context.in_subagent:
        return
    if event.is_continued and context.still_holds(outputs.text("new-spec")):
        return
    found = [file for file in Listing(context.root, SPECS).files if file.is_named_like_a_spec]
    found = [file for file in found if not _is_unchanged_starter(context.root, file.path)]
    found.sort(key=lambda file: (-file.changed, file.path))
    names = [file.path.removeprefix(f"{SPECS}/") for file in found]
    room = min(LIST_LIMIT, context.room)
    text = _overview(names, room)
    if fitting.size(text) <= room:
        yield Tell(text)


def _is_unchanged_starter(root: str, path: str) -> bool:
    if path != STARTER:
        return False
    try:
        words = files.read_text(f"{root}/{path}").split()
    except OSError:
        return False
    return fitting.digest(" ".join(words)) in STARTER_DIGESTS


def _overview(names: list[str], room: int) -> str:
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
    if "@" not in event.text:
        return
    from eidos_hooks.specs import mentions

    named = mentions.in_prompt(event.text, context)
    yield from _notes([mention.path for mention in named if mention.is_inside], context)


def on_tool(event: ToolCall, context: Context) -> Outputs:
    from eidos_hooks.specs import mentions

    call = event.call
    paths = []
    named = list(mentions.in_call(call, context))
    if not call.file:
        named += mentions.by_wildcard(named, context)
    for mention in named:
        is_any_word = not call.target and not mention.exists and "/" not in mention.path
        if mention.is_inside and not is_any_word:
            paths.append(mention.path)
    yield from _notes(paths, context, subject="This file" if call.file else "")


def _notes(paths: list[str], context: Context, subject: str = "") -> list[Note]:
    """A note for each spec that maps one of the paths. It names that path, or else the subject."""

    def find() -> list[Note]:
        notes = []
        for spec in catalog.specs(context.store, context.log, near=paths):
            if file := next(filter(spec.maps, paths), ""):
                tldr = spec.tldr or "(no tldr)"
                text = outputs.text("spec", file=subject or file, path=spec.path, tldr=tldr)
                notes.append(Note(text, spec.path, spec.version))
        return notes

    return context.state.without_lock(find) if paths else []
