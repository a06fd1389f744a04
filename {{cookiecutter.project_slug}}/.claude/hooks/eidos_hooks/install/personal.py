"""Installs and removes the copy of the hooks in the user's own Claude folder, for `--user`."""

from __future__ import annotations

import sys
from pathlib import Path

from eidos_hooks import VERSION
from eidos_hooks.claude import environment, settings, shells
from eidos_hooks.install import check, layout, settings_file, wiring
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.install.transaction import Transaction
from eidos_hooks.storage.copies import Copy


def is_meant(copy: Copy, *, user: bool, local: bool) -> bool:
    """Tell whether `wire` or `unwire` is about the personal hooks, given its flags.

    The personal copy has no project of its own to wire, so for it --user goes without saying. Raise
    ValueError for flags that make no sense for this copy.
    """
    if copy.kind == "plugin" and not user:
        raise ValueError("the plugin needs no wiring. To remove it, type: /plugin uninstall eidos")
    is_personal = user or copy.kind == "personal"
    if is_personal and local:
        raise ValueError("--local is for a project's own hooks, and --user for yours. Choose one.")
    return is_personal


def install(copy: Copy, *, dry_run: bool, force: bool) -> None:
    """Put the running copy into the user's Claude folder, and wire it there.

    Nothing changes until the settings are understood and the hooks have passed the check.
    """
    home = _home(copy)
    source = Path(copy.folder)
    document = settings_file.load_or_start_anew(str(home), str(home / settings.NAME), force=force)
    wiring.set_entries(document, ENTRIES)
    contents = _files_to_install(source, home)
    to_write = [path for path, data in contents.items() if not _has_text(path, data)]
    for result in check.run_personal(source):
        if result.fault:
            raise ValueError(f"the check of {result.event} failed: {result.fault}")

    earlier_version = layout.personal_version(home)
    to_remove = [path for path in _our_files(home) if path not in contents]
    replaces_files = any(path.exists() for path in (*to_write, *to_remove))
    transaction = Transaction(home, dry_run=dry_run)
    for path in to_write:
        transaction.write(path, contents[path])
    for path in to_remove:
        transaction.remove(path)
    transaction.save_settings(document)
    transaction.commit()

    changed_files = len(to_write) + len(to_remove)
    print(_summary(home, earlier_version, changed_files, dry_run=dry_run))
    if replaces_files:
        transaction.report_backups()
    for hazard in settings_file.hazards(document):
        print(f"warning: {hazard}", file=sys.stderr)
    if not dry_run:
        print("The hooks serve any repository with an eidos/ folder. To opt one in:")
        print(f"  {shells.command_to_opt_in()}")
        installed = Copy(str(home / layout.SCRIPT))
        print(f"To check them there: {installed.command} doctor")


def remove(copy: Copy, *, dry_run: bool) -> None:
    """Take our entries and our files out of the user's Claude folder."""
    home = _home(copy)
    document = settings_file.load_to_edit(str(home), str(home / settings.NAME))
    text_before = document.text
    wiring.set_entries(document, ())
    was_wired = document.text != text_before
    # The entries count too, since the mark goes when the user deletes our folder by hand.
    was_installed = layout.is_personal(home) or was_wired
    parts = layout.parts(home) if was_installed else []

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
    """Return the user's Claude folder. Raise ValueError if it is also this project's."""
    home = Path(environment.home())
    if home.exists() and home.samefile(copy.folder) and copy.kind == "project":
        raise ValueError(f"your Claude folder, {home}, is this project's. Leave out --user.")
    return home


def _files_to_install(source: Path, home: Path) -> dict[Path, bytes]:
    """Map each file that the user's Claude folder is to get to its content."""
    contents = {home / layout.PERSONAL_MARK: f"{VERSION}\n".encode()}
    for path in _our_files(source):
        place = home / path.relative_to(source)
        is_taken_by_user = place.exists() and not layout.is_marked(place)
        if path.match(layout.COMMANDS) and is_taken_by_user:
            print(f"warning: {place} is not ours, so it stays as it is.", file=sys.stderr)
        else:
            contents.setdefault(place, path.read_bytes())
    manifest = home / layout.BRIDGE_MANIFEST
    if manifest in contents:
        project_name = f'"{layout.BRIDGE_NAME}"'.encode()
        personal_name = f'"{layout.PERSONAL_BRIDGE_NAME}"'.encode()
        contents[manifest] = contents[manifest].replace(project_name, personal_name)
    return contents


def _our_files(folder: Path) -> list[Path]:
    return [path for part in layout.parts(folder) for path in layout.files_in(part)]


def _has_text(path: Path, data: bytes) -> bool:
    """Tell whether a file has this content, apart from line ends, which a checkout may change."""
    if not path.exists():
        return False
    return path.read_bytes().replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")


def _summary(home: Path, earlier_version: str | None, changed_files: int, *, dry_run: bool) -> str:
    """Return the sentence that tells the user what the install did."""
    if dry_run:
        return f"Would change {changed_files} of our files in {home}."
    if earlier_version is None:
        return f"Installed eidos {VERSION} in {home}."
    if earlier_version == VERSION and changed_files:
        return f"{home} has eidos {VERSION}, as before. Renewed {changed_files} of its files."
    if earlier_version == VERSION:
        return f"{home} has eidos {VERSION}, as before."
    return f"Updated eidos from {earlier_version} to {VERSION} in {home}."
