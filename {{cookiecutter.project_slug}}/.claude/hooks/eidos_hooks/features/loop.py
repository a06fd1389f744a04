"""The work loop. It lives in the turn's state, so the user's next prompt ends it."""

from __future__ import annotations

from eidos_hooks import Json, say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

ROUNDS, MOST_ROUNDS, IDLE_ROUNDS, TASK_LIMIT = 20, 1000, 3, 6000
USAGE = "Usage: /eidos-loop [--max N] [--until TEXT] task"
# Autocorrection makes a dash of "--", and curly quotes of straight ones.
OPTION = r"""(?:--|[\u2013\u2014])(max|until)(?:=|\s+|$)(?:["“](.*?)["”]|'(.*?)'|(\S*))\s*"""


def on_prompt(hook: Hook) -> Says:
    if "loop" in hook.last_turn:
        yield Say("show", "eidos: the loop has ended, because you typed a new prompt.")
    word = hook.event.word
    if word != "/eidos-loop" and word.lower().rstrip(":,.!") != "ultrawork":
        return
    try:
        loop = hook.state.turn["loop"] = _parse(hook.event.rest)
    except ValueError as error:
        command = word == "/eidos-loop"  # An ordinary prompt is never thrown away.
        yield Say("hold" if command else "show", f"eidos: no loop has started: {error}. {USAGE}")
        return
    yield Say("tell", say.text("loop", **loop))
    yield Say("show", f"eidos: a loop of up to {loop['most']} rounds. Escape stops it.")


def _parse(text: str) -> dict[str, Json]:
    import re

    options = {"max": str(ROUNDS), "until": "DONE"}
    while found := re.match(OPTION, text):
        options[found[1]] = (found[2] or found[3] or found[4] or "").strip()
        text = text[found.end() :]
    most = int(options["max"]) if re.fullmatch("[0-9]{1,4}", options["max"]) else 0
    if not 1 <= most <= MOST_ROUNDS:
        raise ValueError(f"--max takes a number from 1 to {MOST_ROUNDS}")
    if not 0 < len(options["until"]) <= 200:
        raise ValueError("--until takes a text of up to 200 characters")
    if not text or text.startswith("--"):
        raise ValueError(f"{text.split()[0][:40]} is no option" if text else "there is no task")
    if fitting.size(text) > TASK_LIMIT:
        raise ValueError(f"the task is over {TASK_LIMIT:,} characters, so put it in a file")
    return {"task": text, "until": options["until"], "most": most, "round": 1, "idle": 1}


def on_results(hook: Hook) -> None:
    turn = hook.state.turn
    if "loop" in turn and not hook.event.agent and turn.get("asked") != "checkpoint":
        turn["loop"]["idle"] = 0  # Rounds in a row with no tool call, the present one included.


def on_stop(hook: Hook) -> Says:
    loop = hook.state.turn.get("loop")
    if not loop or hook.overtaken or hook.answering == "reading":
        return
    from eidos_hooks.text import prose

    if hook.worked and prose.has_line(hook.event.reply, f"<promise>{loop['until']}</promise>"):
        why = f"the task is done, in round {loop['round']}"
    elif hook.busy:
        yield Say("show", "eidos: the loop waits for the background tasks to end.")
        return
    elif loop["round"] >= loop["most"]:
        why = f"it has run its {loop['most']} round(s)"
    elif loop["idle"] >= IDLE_ROUNDS:
        why = f"{IDLE_ROUNDS} rounds in a row made no tool call"
    else:
        loop = {**loop, "round": loop["round"] + 1, "idle": loop["idle"] + 1}
        yield Say("ask", say.text("loop", **loop), "loop", turn={"loop": loop})
        return
    del hook.state.turn["loop"]
    hook.state.turn["over"] = True
    yield Say("show", f"eidos: the loop has ended, because {why}.")
