"""Claude Code's terminal, as a person sees it and types into it."""

import re
import time

import pexpect
import pyte

from support.processes import Family, wait_until

ROWS, COLUMNS = 150, 130
KEYS = {
    "Enter": "\r",
    "Escape": "\x1b",
    "Tab": "\t",
    "Shift+Tab": "\x1b[Z",
    "Backspace": "\x7f",
    "Up": "\x1b[A",
    "Down": "\x1b[B",
    "Right": "\x1b[C",
    "Left": "\x1b[D",
    "Ctrl+C": "\x03",
    "Ctrl+U": "\x15",
}
SPINNER = re.compile("[◐◑◒◓\u2800-\u28ff]")  # Old versions spin Braille patterns.
DIALOG = re.compile(r"❯ \d+\. |[Ee]sc to cancel")
BOX_EDGE = "─" * 40
QUEUED = '"operation":"enqueue"'  # In the transcript. The screen says so before the hooks run.
REACTION = 5  # Seconds after which a key is taken to have no effect.
QUIET = 0.8  # Seconds without output, for the few things that give no sign of their end.


class Display(pyte.Screen):
    """The window's title starts with a spinner while a request, a tool or a hook runs."""

    working = False
    spells_of_work = 0  # Counted, since a short one can begin and end between two looks.

    def set_title(self, param):
        working = bool(SPINNER.match(param))
        if working and not self.working:
            self.spells_of_work += 1
        self.working = working
        super().set_title(param)


def squeezed(text):
    """Without white space, which depends on where a line wraps."""
    return "".join(text.split())


def starts_work(prompt):
    """Most built-in commands only open a dialog or print a line."""
    return not prompt.startswith("/") or prompt.startswith(("/eidos-", "/compact"))


class Terminal:
    def __init__(self, claude, args, cwd):
        self.claude = claude
        self.api = claude.api
        self.child = pexpect.spawn(
            str(claude.program), args, cwd=cwd, env=claude.environment(), dimensions=(ROWS, COLUMNS)
        )
        self.child.delaybeforesend = None
        self.family = Family(self.child.pid)
        self.display = Display(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.display)
        self.ended = False
        self._lines = []

    @property
    def lines(self):
        if self.display.dirty:  # Rendering is slow.
            self._lines = self.display.display
            self.display.dirty.clear()
        return self._lines

    @property
    def screen(self):
        return " ".join(" ".join(self.lines).split())

    @property
    def box(self):
        """What the prompt box holds. Empty while a dialog is in its place."""
        edges = [n for n, line in enumerate(self.lines) if BOX_EDGE in line]
        if len(edges) < 2:
            return ""
        return " ".join(self.lines[edges[-2] + 1 : edges[-1]])

    def _read(self, seconds):
        """Waits so long for output, and takes all there is. Returns whether any came."""
        output = b""
        try:
            output = self.child.read_nonblocking(1 << 20, seconds)
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            self.ended = True
            time.sleep(seconds)
        self.stream.feed(output)
        return bool(output)

    def until(self, condition):
        def holds():
            if condition():
                return True
            assert not self.ended, f"Claude Code has ended. {self.screen}"
            return False

        wait_until(holds, lambda: self.screen, self._read)

    def expect(self, text):
        self.until(lambda: text in self.screen)

    def rest(self):
        """Waits until it is the user's turn: at the prompt box, or in a dialog."""
        without_dialog_at = time.monotonic()

        def idle():
            nonlocal without_dialog_at
            is_working = self.display.working or "esc to interrupt" in self.screen
            if not is_working and DIALOG.search(self.screen):
                # A new one ignores keys, with no sign of for how long. It may blink, so never rest.
                return time.monotonic() - without_dialog_at > QUIET
            without_dialog_at = time.monotonic()
            if is_working:
                return False
            return not self._read(0.05)  # A frame can arrive in pieces.

        self.until(idle)

    def press(self, *keys):
        """Each key is a name in KEYS, or a character. Follow it with `expect` or `until`."""
        for key in keys:
            self._read(0)
            self.child.send(KEYS.get(key, key))
            # Keys that arrive together are read as one: Escape and "a" would be Alt+A.
            self._read(REACTION)

    def confirm(self, question):
        """Takes the selected answer in the dialog with this text, pressing Enter until it goes."""
        self.expect(question)

        def answered():
            self.press("Enter")
            # On a busy machine the dialog is slow to go, and a second Enter would send a prompt.
            deadline = time.monotonic() + 2 * QUIET
            while question in self.screen and time.monotonic() < deadline:
                self._read(0.1)
            return question not in self.screen

        self.until(answered)

    def write(self, text):
        """Types without Enter, into the prompt box or a dialog's field."""
        end = squeezed(text)[-30:]
        before = squeezed(self.screen).count(end)
        self.child.send(text)
        self.until(lambda: end in squeezed(self.box) or squeezed(self.screen).count(end) > before)

    def type(self, text):
        """Types and presses Enter, without waiting for what follows."""
        self.write(text)
        self.child.send(KEYS["Enter"])

    def queue(self, text):
        """Types while the model works, and waits until the prompt's hooks have run."""
        before = self.claude.recorded(QUEUED)
        self.type(text)
        self.until(lambda: self.claude.recorded(QUEUED) > before)

    def say(self, text):
        """Types, and waits for the end of all that follows."""
        self._read(0)
        spells = self.display.spells_of_work
        requests = len(self.api.requests)

        def spinner_seen():
            return self.display.spells_of_work > spells

        self.type(text)
        if starts_work(text):
            # On old versions, a very short turn can end before its spinner is drawn.
            self.until(lambda: spinner_seen() or len(self.api.requests) > requests)
        else:
            self.until(lambda: squeezed(text) not in squeezed(self.box))
        self.until(lambda: spinner_seen() or not self._read(QUIET))
        self.rest()

    def amend(self, words, *keys):
        """Types in a permission dialog, on the line that the keys lead to."""
        self.expect("Do you want to")
        self.rest()
        self.press(*keys)
        self.type(words)

    def rewind_last_prompt(self):
        self.say("/rewind")
        self.press("Up", "Enter")
        self.expect("Restore conversation")
        self.rest()
        self.confirm("Restore conversation")
        self.rest()
        self.press("Ctrl+U")

    def quit(self):
        """Leaves with /exit, and waits for the process, and so for its last hooks, to end."""
        self.family.alive()
        self.type("/exit")
        wait_until(lambda: not self.family.head_is_alive(), lambda: self.screen, self._read)
        assert self.child.wait() == 0

    def close(self):
        # Its output is read meanwhile, or it would wait for room to write.
        self.family.end(pause=self._read)
        self.child.wait()
        self.child.ptyproc.delayafterclose = 0
        self.child.close()
