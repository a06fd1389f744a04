"""The tools whose calls lack something that a rule can ask for."""

WITHOUT_PATH = ("WebFetch", "WebSearch", "Agent", "Task", "Skill", "AskUserQuestion")
WITHOUT_TEXT = ("Read", *WITHOUT_PATH)  # No command, no new text and no search of files.
