from eidos_hooks.config import SWITCHES
from support.api import answer
from support.claude import recorded_step
from support.project import CHECKPOINT


def test_every_feature_through_two_compactions(api, claude, project):
    project.configure(**dict.fromkeys(SWITCHES, True))
    project.cli("wire")
    project.write(
        "eidos/spec - parser - a table.md", "---\ntldr: No regexes.\n---\n## Mapping\n> [[src/]]"
    )
    project.write("src/README.md", "All of src is typed.")
    write = ("Write", {"file_path": str(project.root / "src/parser.py"), "content": "x = 1\n"})
    task = ("TaskCreate", {"subject": "Add tests", "description": "For the parser"})
    finish = ("TaskUpdate", {"taskId": "1", "status": "completed"})
    # What the user types, then each reply of the model with what it must have just been sent.
    script = {
        "Write a parser. Keep to Python 3.9.": [
            ("Above 85%", answer("", 60_000, write, task)),
            ("No regexes.", answer("The parser is written.", 100_000)),
            ("- Add tests", answer("", 110_000, finish)),
            ("", answer("The tests pass.", 120_000)),
        ],
        "What about errors?": [
            ("", answer("We could either raise or collect them.", 200_000)),
            ("branch point", answer(CHECKPOINT, 201_000)),
        ],
        "Collect them.": [
            ("", answer("They are collected.", 265_000)),
            ("no spec in eidos/", answer(".", 265_500)),
        ],
        "/compact": [],
        "/eidos-loop --max 5 make it fast": [
            ("round 1 of 5", answer("", 30_000, recorded_step())),
            ("", answer("", 285_000, recorded_step())),
            ("no need to hurry", answer("Twice as fast.", 290_000)),
            ("73% full", answer(CHECKPOINT + "\nCache the table.", 291_000)),
            ("round 2 of 5", answer("", 370_000, recorded_step())),
            ("Cache the table.", answer("Ten times.\n<promise>DONE</promise>", 40_000)),
        ],
        "Thanks.": [("", answer("You are welcome.", 44_000))],
    }
    steps = [step for turn in script.values() for step in turn]
    api.script = [reply for _, reply in steps]
    with claude.terminal() as terminal:
        for prompt in script:
            terminal.say(prompt)
        terminal.expect("11% · 323k tokens left")
    assert (len(api.requests), len(api.summaries)) == (len(steps), 2)
    assert [text for (text, _), sent in zip(steps, api.requests) if text not in sent.news] == []
    assert "Keep to Python 3.9." in api.requests[-1].text
    assert project.cli("doctor").returncode == 0
