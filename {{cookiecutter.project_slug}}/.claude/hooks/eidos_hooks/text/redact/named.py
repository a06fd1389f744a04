"""Finds the values that are given to a name such as `password`, `API_KEY` or `token`.

Three things decide: what the name promises, how the value is tied to it, and what the value looks
like. The less the first two prove, the more the value has to look like a secret.

    DB_PASSWORD=marmalade       goes, as nothing but a password stands there.
    the password is hunter2     goes for its digit, where "the password is wrong" stays.
    stripe_key: 4eC39HqLyjWDar  goes for being random, where "sort_key: name2" stays.
"""

from __future__ import annotations

import re

from eidos_hooks.text.redact import names, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

# A name, and what ties a value to it. It is searched for in lower case.
NAME_AND_TIE = rf"""(?x)
    (?P<word> {"|".join(map(re.escape, names.WORDS))} ) (?P<suffix> [a-z0-9_-]{{0,24}} )
    (?![a-z0-9_]) (?: \[\] )? [\\"'`*\]]{{0,3}}
    (?:
        (?P<pair> ,? \s{{1,40}} "?value"? [ ]? [:=] [ ]? )      # name: X, and then value: Y
      | (?P<sign>
            (?: : [ ]? [\w&]{{1,20}} [ ] | [ ]string[ ] )?      # A type.
            [ \t]{{0,30}} (?: := | => | <- | \?= | =(?!=) | :(?!:) | ： )
            (?: \*\*[ ] )? [ \t]{{0,30}}                         # The end of bold type.
            (?P<scheme> ["']? (?: basic | bearer | token | bot | apikey ) [ ] (?=\w) )?
        )
      | (?P<element> > (?= [^<\n]{{1,200}} </ ) )
      | (?P<argument> (?: \( | ,[ ]? ) (?=["']) | [ ]? \| [ ]? )
      | (?P<words>
            (?: [ ] (?: for | of | on | to | in ) (?: [ ] [\w@.'-]{{1,30}} ){{1,4}}? )?
            (?: [ ] (?: is | was | ist | est | es | é | to ) (?: [ ]now )? :? [ ] | :[ ] )
          | [ ][-–—][ ] | [ ]? [是为は는] [ ]?
        )
      | (?P<space> [ \t]{{1,30}} )
    )
    (?= [^\s\u2100-\uffff]{{3}} | ["'] )
    (?! (?P=word) [=:] )                                        # Only the name once more.
"""
QUOTED_VALUE = r"""(?x)
    [bru]? (?: \\" (?P<escaped> [^"\\\n]{0,4000} ) \\"
             | " (?P<double> (?: [^"\\\n] | \\. ){0,4000} ) "
             | ' (?P<single> [^'\n]{0,4000} ) '
             | [“‘] (?P<curly> [^“‘”’\n]{0,200} ) [”’] )
    (?!\w)
"""
# What ends a value that has no quotes.
VALUE_END = r"""(?x)
      [\s\u2000-\uffff] | </ | \\[nr"]
    | ["'`] (?!\w)                      # The end of a string around it.
    | [&;,] (?: [\w.-]{1,40} [=:] | ["'] )  # The next field.
    | $
"""
CLOSING_SIGNS = ".,;:)]}"
SAMPLE = 100  # A longer value is judged by its start.
# A random value can also come before its name, or some words after it.
RANDOM_VALUE = r"(?<![^\s\"'`(,])[\w+/-]{20,}=*(?![^\s\"'`).,;])"
NAME_BEFORE = r"""(?x)
    (?: (?<![a-z]) key | token | secret | password | credentials? ) ["'`*]{0,3}
    (?: [ ,] [^\n:=.\[]{0,50} (?<!id) (?<!hash) (?<!commit) (?<!sum) (?: : | [ ]is ) | [ :=>|]* )
    [\s"'`,]{1,20} $
"""
NAME_AFTER = (
    r"""["'`]? (?:is|as|for) (?:(?:the|my|our|your) )?(?:\w+ )?(?:key|token|secret|password)\b"""
)


class Value:
    """What follows a name, without its quotes."""

    def __init__(self, text: str, position: int) -> None:
        quoted = re.compile(QUOTED_VALUE).match(text, position)
        self.is_quoted = bool(quoted)
        if quoted and quoted.lastgroup:
            self.start, self.end = quoted.span(quoted.lastgroup)
        else:
            self.start = position + text.startswith(("`", '"', "'", "("), position)
            self.end = _bare_end(text, self.start, self.start + SAMPLE)
        self.text = text[self.start : self.end][:SAMPLE]
        self.rest_of_line = text[self.end : self.end + 20].partition("\n")[0].rstrip()

    def span(self, text: str) -> Span:
        """All of it, however long."""
        if self.is_quoted:
            return self.start, self.end
        return self.start, _bare_end(text, self.start, len(text))


def _bare_end(text: str, start: int, limit: int) -> int:
    found = re.compile(VALUE_END).search(text, start, limit)
    value = text[start : found.start()] if found else ""
    return start + len(value.rstrip(CLOSING_SIGNS))


def find(text: str, lowered: str) -> Iterator[Span]:
    if not any(word in lowered for word in names.WORDS):
        return
    yield from _tied_values(text, lowered)
    yield from _nearby_values(text, lowered)


def _tied_values(text: str, lowered: str) -> Iterator[Span]:
    pattern = re.compile(NAME_AND_TIE)
    position = 0
    while tie := pattern.search(lowered, position):
        position = tie.end("word")
        value = Value(text, tie.end())
        if len(value.text) >= 3 and _is_secret(text, tie, value):
            start, position = value.span(text)
            yield start, position


def _is_secret(text: str, tie: re.Match[str], value: Value) -> bool:
    name = names.Name(text, tie.start(), tie["word"], tie["suffix"])
    if name.promise == names.NOTHING or values.is_stand_in(value.text):
        return False
    if not value.is_quoted and values.is_call(value.text):
        return False
    if _is_random(name, tie, value):
        return True
    if name.promise == names.PASSWORD:
        return _is_password(name, tie, value)
    if name.promise == names.CREDENTIAL:
        return _is_credential(name, tie, value)
    return False


def _is_random(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """Whether the value is random, in a place where that makes it a secret."""
    # "the session 4f1c…" and "it will pass on 4f1c…" speak of an id or a commit.
    is_vague = name.promise == names.PERHAPS and not _is_assigned(name, tie)
    if is_vague and (name.word not in ("key", "token") or values.is_hash_or_uuid(value.text)):
        return False
    if name.word == "session" and "-" in value.text and values.is_hash_or_uuid(value.text):
        return False  # A session's name, which opens nothing.
    words = [word for word in value.text.split() if len(word) >= 12]
    if values.is_reference(value.text):
        parts = re.split(r"[./\\]", value.text)
        is_file = bool(re.search(r"\.[a-z]{1,5}(?::\d+)*$|^(?:[~.]|/[a-z]{3,}/)", value.text))
        words = [part for part in parts if len(part) >= 12 and not is_file]
    return any(map(values.looks_generated, words))


def _is_password(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """For a value that is not random. The ties are tried from the firmest to the loosest."""
    if values.is_ordinary(value.text) and not _is_variable(name, tie, value):
        return False
    if value.is_quoted or tie["element"] or tie["pair"]:
        return _is_literal_password(name, tie, value)
    if _is_variable(name, tie, value):
        is_setting = value.text.lower() in values.ORDINARY or value.text.isdigit()
        return values.looks_chosen(value.text) or not (is_setting or _names_something(value.text))
    is_recipient = (tie["words"] or "").endswith("to ") and not name.is_set
    if is_recipient or _is_code(tie, value):
        return False
    if values.looks_chosen(value.text):
        is_next_word = tie["space"] and not name.is_option
        is_identifier = is_next_word and "_" in value.text  # "password test_login_2 fails"
        return not is_identifier and not tie["argument"]
    return _stands_alone(name, tie, value) and not _names_something(value.text)


def _is_literal_password(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """For a value in quotes or in a tag, which is no part of the sentence around it."""
    if values.is_sentence(value.text) or _names_something(value.text):
        return False
    if tie["argument"]:  # Perhaps only the next in a list of fields.
        return ("(" in tie["argument"] or name.is_upper_case) and values.looks_chosen(value.text)
    is_label = value.text.istitle() and value.text.isalpha()  # A translation of "Password".
    is_validation = re.match(r"[a-z]+\|[a-z]", value.text)  # required|min:8
    return not is_label and not is_validation


def _is_credential(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """For a value that is not random, as a key for development often is not."""
    if not _is_assigned(name, tie) or _is_code(tie, value):
        return False
    if value.text.isdigit() or " " in value.text:
        return False
    if values.looks_chosen(value.text):
        return len(value.text) >= 6
    is_plain = value.text.isalpha() and not values.is_ordinary(value.text)
    return _is_variable(name, tie, value) and is_plain and len(value.text) >= 8


def _is_assigned(name: names.Name, tie: re.Match[str]) -> bool:
    """Whether syntax ties the value to the name, and not just the order of words."""
    return bool(tie["sign"] or tie["pair"] or tie["element"]) or name.is_option


def _is_variable(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """As in a shell, a URL or a connection string, where a value needs no quotes."""
    is_argument = value.rest_of_line.startswith((",", ")"))
    return tie["sign"] == "=" and not is_argument and not value.is_quoted


def _is_code(tie: re.Match[str], value: Value) -> bool:
    """Whether it is a variable, as in `password = new_password1` or `login(password=hash2)`."""
    sign = tie["sign"] or ""
    may_be_code = " =" in sign or value.rest_of_line.startswith((",", ")", ";", " }"))
    is_variable = re.fullmatch(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\d?|(?:password|pw)\d", value.text)
    return bool(sign and may_be_code and is_variable) and not value.is_quoted


def _stands_alone(name: names.Name, tie: re.Match[str], value: Value) -> bool:
    """Whether a plain word is all that is given, as in YAML, and so is no part of a sentence."""
    if not name.is_english or not re.fullmatch(r"[A-Za-z][A-Za-z_!-]{5,}", value.text):
        return False
    if name.is_option:
        return not value.rest_of_line or value.rest_of_line.startswith((" -", " \\"))
    if (tie["sign"] or "").rstrip() != ":":
        return False
    ends_line = not value.rest_of_line or value.rest_of_line.lstrip().startswith("#")
    return name.is_offered or (ends_line and name.is_field)


def _names_something(value: str) -> bool:
    """Whether it is the name of a variable, a type, a field or a file that holds the secret."""
    is_constant = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)
    is_field = re.fullmatch(r"[a-z_]*_(?:password|passwd|secret|pw|key|token)|password_\w+", value)
    is_type = re.fullmatch(r"[A-Za-z]+(?:Password|Secret|Str|String|Field|Type|Input)", value)
    return bool(is_constant or is_field or is_type) or values.is_reference(value)


def _nearby_values(text: str, lowered: str) -> Iterator[Span]:
    """As in "here is the token, keep it safe: …" and "use … as the API key"."""
    for found in re.finditer(RANDOM_VALUE, text, re.ASCII):
        before = lowered[max(found.start() - 90, 0) : found.start()]
        named_after = re.compile(NAME_AFTER).match(lowered, found.end())
        named_before = re.search(NAME_BEFORE, before)
        if named_before and re.search(names.IS_NO_SECRET, before[: named_before.start()]):
            continue
        if not named_before and not named_after:
            continue
        is_commit_or_id = values.is_hash_or_uuid(found[0]) and not named_after
        is_path = re.match(r"/?[a-z_]{3,}/[a-z_]{3,}", found[0])
        if values.looks_generated(found[0]) and not is_commit_or_id and not is_path:
            yield found.span()
