"""What was forgotten, or said in a pause, does not reach the model again."""

from support.project import tree


def test_an_open_session_is_forgotten(api, claude, project):
    with claude.terminal() as terminal:
        terminal.say("Port the IMPORTER now.")
        terminal.say("/clear")
        terminal.say("Plan the SURPRISE now.")
        terminal.say("/compact")
        report = project.cli("forget", "1").stdout
        terminal.say("Whom does the SURPRISE concern?")
        terminal.quit()
    forgotten = claude.transcript()
    assert "is open" in report
    assert str(forgotten) in report
    with claude.terminal() as terminal:
        terminal.say("/eidos-resume")
        terminal.say("/eidos-search what to plan or port")
        terminal.quit()
    assert "IMPORTER" in api.requests[-1].text
    assert "SURPRISE" not in api.requests[-1].text + str(tree(project.stored))


def test_a_pause_that_has_ended_is_in_no_handover_not_even_a_forks(api, claude, project):
    with claude.terminal() as terminal:
        terminal.say("Port the IMPORTER now.")
        terminal.say("/eidos-pause")
        terminal.until(lambda: "eidos-pause" not in terminal.box)
        terminal.say("Plan the SURPRISE now.")
        terminal.say("/eidos-pause")
        terminal.expect("eidos has resumed")
        terminal.until(lambda: "eidos-pause" not in terminal.box)
        terminal.say("Write the MANUAL now.")
        terminal.quit()
    with claude.terminal("--continue", "--fork-session") as terminal:
        terminal.say("Test the LEXER now.")
        terminal.say("/clear")
        terminal.say("/eidos-resume")
        terminal.quit()
    told = api.requests[-1].text
    assert all(word in told for word in ("IMPORTER", "MANUAL", "LEXER"))
    assert "SURPRISE" not in told + str(tree(project.stored))


def test_fresh_says_that_no_transcript_is_kept(api, claude):
    claude.env["CLAUDE_CODE_SKIP_PROMPT_HISTORY"] = "1"
    with claude.terminal() as terminal:
        terminal.say("Port the importer.")
        terminal.say("/eidos-fresh")
        terminal.expect("keeps no transcript")
    assert len(api.requests) == 1
