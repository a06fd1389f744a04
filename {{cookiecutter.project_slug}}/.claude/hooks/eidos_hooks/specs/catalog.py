"""Provides the specs and rules in eidos/, which are parsed once for each change and then cached."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from eidos_hooks import SPECS, Json
from eidos_hooks.specs import globs
from eidos_hooks.specs.documents import Rule, Spec
from eidos_hooks.specs.listing import RULES, Listing
from eidos_hooks.storage import cache
from eidos_hooks.storage.store import CACHE, Store, lock

Report = Callable[[Exception], None]

FORMAT = "4"  # Raise this number when a file is parsed or stored in another way.
SECONDS = 1.0  # What is not parsed in this time waits for the next call.
# Among many calls at once, the one that parses can spend its second waiting for a processor, while
# all the others wait for it. So it goes on until it has had LEAST_WORK seconds of processor time,
# or until MOST_SECONDS have passed.
LEAST_WORK = 0.3
MOST_SECONDS = 2.5


def specs(store: Store, report: Report, near: list[str] | None = None) -> list[Spec]:
    """List the usable specs. If time runs out before all are parsed, `report` gets an error.

    With `near`, only those are listed that might map one of these paths, which is quicker.
    """
    parsed = CachedFolder(store, SPECS, "specs.json", _parse_spec).current(report)
    if near is not None:
        paths = globs.folded("\n".join(near))
        parsed = {path: stored for path, stored in parsed.items() if Spec.might_map(stored, paths)}
    return [Spec.restore(path, stored) for path, stored in parsed.items()]


def rules(store: Store, report: Report) -> list[Rule]:
    """List the usable rules. If time runs out before all are parsed, `report` gets an error."""
    parsed = CachedFolder(store, RULES, "rules.json", _parse_rule).current(report)
    return [Rule.restore(path, stored) for path, stored in parsed.items()]


# The two readers are imported only when a file has changed, which is what the cache saves.


def _parse_spec(root: str, path: str) -> Json:
    from eidos_hooks.specs.spec_file import SpecFile

    return SpecFile(root, path).spec().stored()


def _parse_rule(root: str, path: str) -> Json:
    from eidos_hooks.specs.rule_file import RuleFile

    return RuleFile(root, path).rule.stored()


class CachedFolder:
    """The parsed Markdown files of one folder, which one call brings up to date.

    `parse` takes the project's root and a file's path, and returns what is to be cached.
    """

    def __init__(
        self, store: Store, folder: str, cache_name: str, parse: Callable[[str, str], Json]
    ) -> None:
        self._started = time.monotonic()
        self._store = store
        self._folder = folder
        self._cache_name = cache_name
        self._parse = parse
        # All three are by path. A file's signature changes whenever the file does.
        self._on_disk = {file.path: file.signature for file in Listing(store.root, folder).files}
        self._when_parsed: dict[str, str] = {}
        self._parsed: dict[str, Json] = {}  # A file that cannot be used has None.

    def current(self, report: Report) -> dict[str, Json]:
        """Return the parsed form of each usable file as it is now, by path."""
        if not self._on_disk:
            return {}
        self._load_cache()
        if not self._is_up_to_date():
            self._update_cache()
        unparsed = len(self._on_disk) - len(self._when_parsed)
        if unparsed:
            problem = f"not all of {self._folder}/ was read in {SECONDS:g} s"
            report(TimeoutError(f"{problem}; the next call goes on with {unparsed:,} files"))
        return {path: stored for path, stored in self._parsed.items() if stored}

    def _is_up_to_date(self) -> bool:
        return self._when_parsed == self._on_disk

    def _load_cache(self) -> None:
        if cached := cache.load(self._store, self._cache_name, FORMAT):
            self._when_parsed, self._parsed = cached

    def _update_cache(self) -> None:
        """Parse under a lock, so that of many calls at once only the first does the work."""
        try:
            handle = lock(self._store.prepare(CACHE, f"{self._cache_name}.lock"))
        except OSError:
            # The cache is busy or cannot be written, so what is parsed serves only this call.
            self._load_cache()
            self._parse_changed_files(least_work=0)
            return
        try:
            self._load_cache()
            if not self._is_up_to_date():
                self._parse_changed_files(LEAST_WORK)
                cache.save(self._store, self._cache_name, FORMAT, [self._when_parsed, self._parsed])
        finally:
            os.close(handle)

    def _parse_changed_files(self, least_work: float) -> None:
        """Parse new and changed files for as long as time allows, and forget the removed ones."""
        enough_work_at = time.process_time() + least_work
        parsed = {
            path: self._parsed[path]
            for path, signature in self._when_parsed.items()
            if self._on_disk.get(path) == signature
        }
        for path in sorted(self._on_disk.keys() - parsed.keys()):
            try:
                parsed[path] = self._parse(self._store.root, path)
            except (OSError, ValueError):
                parsed[path] = None  # `doctor` says what is wrong with the file.
            seconds = time.monotonic() - self._started
            has_worked_enough = time.process_time() >= enough_work_at
            if seconds > MOST_SECONDS or (seconds > SECONDS and has_worked_enough):
                break
        self._parsed = dict(sorted(parsed.items()))
        self._when_parsed = {path: self._on_disk[path] for path in self._parsed}
