"""The specs and rules in eidos/, parsed once for each change and kept in the cache."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from eidos_hooks import SPECS, Json
from eidos_hooks.specs.documents import Rule, Spec
from eidos_hooks.specs.listing import RULES, Listing
from eidos_hooks.storage import cache
from eidos_hooks.storage.store import CACHE, Store, lock

Report = Callable[[Exception], None]

FORMAT = "3"  # Raise it when a file is parsed or stored in another way.
SECONDS = 1.0  # What is not parsed by then waits for the next call.
# Among many calls at once, the one that parses can spend its second waiting for a processor, while
# all the others wait for it. So it goes on until it has worked this long, within MOST_SECONDS.
LEAST_WORK = 0.3
MOST_SECONDS = 2.5


def specs(store: Store, report: Report, near: list[str] | None = None) -> list[Spec]:
    """`report` hears why some are missing, if they are.

    With `near`, only those that might map one of these paths. Restoring all would take longer.
    """
    parsed = Shelf(store, SPECS, "specs.json", _parse_spec).update(report)
    if near is not None:
        paths = "\n".join(near)
        parsed = {path: stored for path, stored in parsed.items() if Spec.might_map(stored, paths)}
    return [Spec.restore(path, stored) for path, stored in parsed.items()]


def rules(store: Store, report: Report) -> list[Rule]:
    parsed = Shelf(store, RULES, "rules.json", _parse_rule).update(report)
    return [Rule.restore(path, stored) for path, stored in parsed.items()]


def _parse_spec(root: str, path: str) -> Json:
    from eidos_hooks.specs.spec_file import SpecFile

    return SpecFile(root, path).spec().stored()


def _parse_rule(root: str, path: str) -> Json:
    from eidos_hooks.specs.rule_file import RuleFile

    return RuleFile(root, path).rule.stored()


class Shelf:
    """The parsed files of one folder."""

    def __init__(
        self, store: Store, folder: str, name: str, parse: Callable[[str, str], Json]
    ) -> None:
        self._start = time.monotonic()
        self._store = store
        self._folder = folder
        self._name = name
        self._parse = parse
        self._present = {file.path: file.mark for file in Listing(store.root, folder).files}
        self._marks: dict[str, str] = {}  # Of each file when it was parsed.
        self._parsed: dict[str, Json] = {}  # None for a file that cannot be used.

    def update(self, report: Report) -> dict[str, Json]:
        """Each usable file as it is now, by path."""
        if not self._present:
            return {}
        self._load()
        if self._marks != self._present:
            self._build_in_turn()
        if missing := len(self._present) - len(self._marks):
            problem = f"not all of {self._folder}/ was read in {SECONDS:g} s; the next call goes on"
            report(TimeoutError(f"{problem} with {missing:,} files"))
        return {path: stored for path, stored in self._parsed.items() if stored}

    def _build_in_turn(self) -> None:
        """Of many calls at once, one does the work and the others find it done."""
        try:
            held = lock(self._store.prepare(CACHE, f"{self._name}.lock"))
        except OSError:  # Busy, or not writable. What is parsed then serves only this call.
            self._load()
            self._build(least_work=0)
            return
        try:
            self._load()
            if self._marks != self._present:
                self._build(LEAST_WORK)
                cache.save(self._store, self._name, FORMAT, [self._marks, self._parsed])
        finally:
            os.close(held)

    def _build(self, least_work: float) -> None:
        enough_work = time.process_time() + least_work
        unchanged = {path for path, mark in self._marks.items() if self._present.get(path) == mark}
        parsed = {path: self._parsed[path] for path in unchanged}
        for path in sorted(self._present.keys() - unchanged):
            try:
                parsed[path] = self._parse(self._store.root, path)
            except (OSError, ValueError):
                parsed[path] = None  # `doctor` says what is wrong with it.
            seconds = time.monotonic() - self._start
            if seconds > MOST_SECONDS or (seconds > SECONDS and time.process_time() >= enough_work):
                break
        self._parsed = dict(sorted(parsed.items()))
        self._marks = {path: self._present[path] for path in parsed}

    def _load(self) -> None:
        if kept := cache.load(self._store, self._name, FORMAT):
            self._marks, self._parsed = kept
