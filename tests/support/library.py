"""Specs and rules for a test's project."""

from support.project import REPOSITORY, context

RECIPES = {
    "comments": "Comments that only narrate the code",
    "search": "Hand a wide search to a subagent",
    "migrations": "Migrations only go forward",
    "release": "A checklist for a word in your prompt",
}


def write_spec(project, *links, name="pay", tldr="Cents only."):
    mapping = "".join(f"> [[{link}]]\n" for link in links)
    other = "## Design\n[[other.py]]\n"
    text = f"---\ntldr: {tldr}\n---\n{other}## Mapping\n{mapping}{other}"
    return project.write(f"eidos/spec - {name} - x.md", text)


def write_rule(project, header, name="r"):
    return project.write(f"eidos/rules/{name}.md", f"---\n{header}\n---\nMind.\n")


def read(project, path, agent=""):
    """What the model is told when it reads a file."""
    return context(project.tool("Read", agent, file_path=str(project.root / path)))


def remove_starter_spec(project):
    for path in (project.root / "eidos").glob("spec - context tracking*"):
        path.unlink()


def documented(heading):
    """The first Markdown example below a heading of docs/tool-context.md."""
    page = (REPOSITORY / "docs/tool-context.md").read_text(encoding="utf-8")
    section = page[page.index(f"# {heading}\n") :]
    return section.split("```markdown\n")[1].partition("```")[0]


def add_recipes(project):
    for name, heading in RECIPES.items():
        project.write(f"eidos/rules/{name}.md", documented(heading))
