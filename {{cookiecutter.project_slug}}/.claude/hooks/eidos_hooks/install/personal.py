"""`wire --user` and `unwire --user`: a copy of the hooks in the user's own Claude folder."""

from __future__ import annotations

import sys
from pathlib import Path

from eidos_hooks import OPT_IN, VERSION
from eidos_hooks.claude import environment, settings
from eidos_hooks.install import check, layout, settings_file, wiring
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.install.transaction import Transaction
from eidos_hooks.storage.copies import Copy


def is_meant(copy: Copy, *, user: bool, local: bool) -> bool:
    """The personal copy has no project of its own to wire, so for it --user goes without saying."""
    if copy.kind == "plugin" and not user:
        raise ValueError("the plugin needs no wiring. To remove it, type: /plugin uninstall eidos")
    meant = user or copy.kind == "personal"
    if meant and local:
        raise ValueError("--local is for a project's own hooks, and --user for yours. Choose one.")
    return meant


def install(copy: Copy, *, dry_run: bool, force: bool) -> None:
    """Nothing changes until the settings are understood and the hooks have passed the check."""
    home = _home(copy)
    source = Path(copy.folder)
    document = settings_file.load_or_start_anew(str(home), str(home / settings.NAME), force=force)
    wiring.set_entries(document, ENTRIES)
    wanted = _files_to_install(source, home)
    different = [path for path, data in wanted.items() if not _has_text(path, data)]
    for result in check.run_personal(source):
        if result.fault:
            raise ValueError(f"the check of {result.event} failed: {result.fault}")

    earlier = layout.personal_version(home)
    stale = [path for path in _our_files(home) if path not in wanted]
    replaces_files = any(path.exists() for path in (*different, *stale))
    transaction = Transaction(home, dry_run=dry_run)
    for path in different:
        transaction.write(path, wanted[path])
    for path in stale:
        transaction.remove(path)
    transaction.save_settings(document)
    transaction.commit()

    print(_summary(home, earlier, len(different) + len(stale), dry_run=dry_run))
    if replaces_files:
        transaction.report_backups()
    for hazard in settings_file.hazards(document):
        print(f"warning: {hazard}", file=sys.stderr)
    if not dry_run:
        print("The hooks serve any repository with an eidos/ folder. To opt one in:")
        print(f"  {OPT_IN}")
        print(f"To check them there: {Copy(str(home / layout.SCRIPT)).command} doctor")


def remove(copy: Copy, *, dry_run: bool) -> None:
    home = _home(copy)
    document = settings_file.load_to_edit(str(home), str(home / settings.NAME))
    before = document.text
    wiring.set_entries(document, ())
    was_wired = document.text != before
    # The entries count too, since the mark goes when the user deletes our folder by hand.
    parts = layout.parts(home) if layout.is_personal(home) or was_wired else []

    transaction = Transaction(home, dry_run=dry_run)
    if was_wired:
        transaction.save_settings(document)
    else:
        print(f"{document.name} has none of our entries.")
    for part in parts:
        transaction.remove(part, shown=str(part))
    transaction.commit()
    if parts:
        transaction.report_backups()


def _home(copy: Copy) -> Path:
    home = Path(environment.home())
    if home.exists() and home.samefile(copy.folder) and copy.kind == "project":
        raise ValueError(f"your Claude folder, {home}, is this project's. Leave out --user.")
    return home


def _files_to_install(source: Path, home: Path) -> dict[Path, bytes]:
    """Each file's place in the user's folder, with its content."""
    wanted = {home / layout.PERSONAL_MARK: f"{VERSION}\n".encode()}
    for path in _our_files(source):
        place = home / path.relative_to(source)
        if path.match(layout.COMMANDS) and place.exists() and not layout.is_marked(place):
            print(f"warning: {place} is not ours, so it stays as it is.", file=sys.stderr)
        else:
            wanted.setdefault(place, path.read_bytes())
    manifest = home / layout.BRIDGE_MANIFEST
    if manifest in wanted:
        name, own_name = f'"{layout.BRIDGE_NAME}"', f'"{layout.PERSONAL_BRIDGE_NAME}"'
        wanted[manifest] = wanted[manifest].replace(name.encode(), own_name.encode())
    return wanted


def _our_files(folder: Path) -> list[Path]:
    return [path for part in layout.parts(folder) for path in layout.files_in(part)]


def _has_text(path: Path, data: bytes) -> bool:
    """Line ends do not count, since a checkout may have changed them."""
    if not path.exists():
        return False
    return path.read_bytes().replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")


def _summary(home: Path, earlier: str | None, count: int, *, dry_run: bool) -> str:
    if dry_run:
        return f"Would change {count} of our files in {home}."
    if earlier is None:
        return f"Installed eidos {VERSION} in {home}."
    if earlier == VERSION and count:
        return f"{home} has eidos {VERSION}, as before. Renewed {count} of its files."
    if earlier == VERSION:
        return f"{home} has eidos {VERSION}, as before."
    return f"Updated eidos from {earlier} to {VERSION} in {home}."
