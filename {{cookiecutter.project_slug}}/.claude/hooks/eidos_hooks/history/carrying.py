"""Decides which skills and plans a handover carries, and what it leaves to Claude Code."""

from __future__ import annotations

from eidos_hooks.claude.transcript.background import without_output_file
from eidos_hooks.items import Item, of_kind

PLANS = ("plan", "draft")
OLD_PLAN = "in an earlier session. The work above may have carried it out"
MOST_SKILLS = 8  # Over a long piece of work, the skills that were loaded longest ago drop out.


def after_compaction(own_items: list[Item]) -> list[Item]:
    """Return a session's items without what Claude Code gives back to it by itself.

    It does not know what came from earlier sessions, so that has to stay in the handover.
    """
    kept = []
    for item in own_items:
        if item.kind in PLANS and item.text:
            item = item._replace(output="")
        elif item.kind == "running":
            item = item._replace(text=without_output_file(item.text))
        if item.kind not in ("skill", "goal", "folder"):
            kept.append(item)
    return kept


def carry_forward(earlier: list[Item], newest: list[Item]) -> tuple[list[Item], list[Item]]:
    """Move the skills and plans that are in force to the newest session, which is sure of room."""
    in_force = _in_force(earlier + newest)
    carried = [item for item in of_kind(earlier, "skill", *PLANS) if item in in_force]
    carried = [item._replace(about=OLD_PLAN) if item.kind == "plan" else item for item in carried]
    earlier = [item for item in earlier if item.kind not in ("skill", *PLANS)]
    newest = [item for item in newest if item in in_force or item.kind not in ("skill", *PLANS)]
    plans = [plan for plan in of_kind(in_force, *PLANS) if plan.output]
    return earlier, carried + [_without_copy_of_plan(item, plans) for item in newest]


def _in_force(items: list[Item]) -> list[Item]:
    """Return the newest skills, the last approved plan, and the last draft if it is newer."""
    newest_of_skill: dict[str, Item] = {}
    for skill in reversed(of_kind(items, "skill")):
        newest_of_skill.setdefault(skill.text, skill)
    skills = list(newest_of_skill.values())[:MOST_SKILLS]
    return skills + of_kind(items, "plan")[-1:] + of_kind(items, *PLANS)[-1:]


def _without_copy_of_plan(item: Item, plans: list[Item]) -> Item:
    """Return an item without the text of a plan. One that has cleared the context names no file."""
    is_copy = item.kind in ("edit", "read") and any(
        item.text == plan.text or item.unsaved_output.strip() == plan.output for plan in plans
    )
    return item._replace(unsaved_output="") if is_copy else item
