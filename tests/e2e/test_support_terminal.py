"""The helpers that the other tests drive Claude Code with."""

import json
import threading

from support import processes
from support.api import answer


def add_slow_hook(project, event):
    """Returns the file in which the hook notes its events, half a second after each."""
    log = project.root / "hook.log"
    command = f"event=$(cat); sleep 0.5; echo \"$event\" >> '{log}'"
    hooks = {event: [{"hooks": [{"type": "command", "command": command, "timeout": 60}]}]}
    project.settings.write_text(json.dumps({"hooks": hooks}))
    return log


def test_say_waits_for_the_hooks_at_stop(any_claude, project):
    log = add_slow_hook(project, "Stop")
    with any_claude.terminal() as terminal:
        for turns in (1, 2):
            terminal.say("again")
            assert log.read_text().count('"hook_event_name"') == turns


def test_queue_waits_for_the_prompts_hooks(api, claude, project):
    log = add_slow_hook(project, "UserPromptSubmit")
    typed = threading.Event()
    api.script = lambda _: typed.wait(processes.PATIENCE) and answer()
    with claude.terminal() as terminal:
        terminal.type("first")
        terminal.until(lambda: api.requests)
        terminal.queue("second thoughts")
        assert "second thoughts" in log.read_text()
        typed.set()


def test_keys(claude):
    with claude.terminal() as terminal:
        terminal.say("first words")
        terminal.press("Up")
        terminal.until(lambda: "first words" in terminal.box)
        terminal.press("Down")
        terminal.until(lambda: "first words" not in terminal.box)


def test_a_clean_exit_in_another_folder(api, any_claude, project):
    with any_claude.terminal(cwd=project.root / "eidos") as terminal:
        terminal.say("first words")
        terminal.say("/clear")
        terminal.say("other words")
        terminal.quit()
    assert "first words" not in api.requests[-1].text
    assert any_claude.transcript().parent.name.endswith("projet-eidos")
    assert "other words" in any_claude.transcript().read_text()


def test_closing_leaves_no_process_even_if_claude_code_does_not_react(
    api, claude, project, monkeypatch
):
    monkeypatch.setattr(processes, "GRACE", 0)
    command = "trap '' HUP TERM; echo $$ > shell.pid; tail -f /dev/null"
    api.script = [answer("", 20_000, ("Bash", {"command": command}))]
    noted = project.write("shell.pid", "")
    with claude.terminal() as terminal:
        terminal.type("run it")
        terminal.until(noted.read_text)
        started = {terminal.child.pid, int(noted.read_text())}
        assert started <= {process.pid for process in processes.running()}
    assert not started & {process.pid for process in processes.running()}
