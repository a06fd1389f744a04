"""Finds the values that are given to a name such as `password`, `API_KEY` or `token`.

Three things decide: what the name promises, how the value is tied to it, and what the value looks
like. The less the first two prove, the more the value has to look like a secret.

    DB_PASSWORD=marmalade       goes, as nothing but a password stands there.
    the password is hunter2     goes for its digit, where "the password is wrong" stays.
    stripe_key: 4eC39HqLyjWDar  goes for being random, where "sort_key: name2" stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from eidos_hooks.redact import names, values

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
      | (?P<cell> [ ]{{1,30}} \| [ ] (?= \S{{1,100}} [ ]{{1,30}} \| ) )  # In a table.
      | (?P<argument> (?: \( | ,[ ]? ) (?=["']) | [ ]? \| [ ]? )
      | (?P<words>
            (?: [ ] (?: for | of | on | to | in ) (?: [ ] [\w@.'-]{{1,30}} ){{1,4}}? )?
            (?: [ ] (?: is | was | ist | est | es | é | to ) (?: [ ]now )? :? [ ] | :[ ] )
          | [ ][-–—][ ] | [ ]? [是为は는] [ ]? | s[ ] (?<= ['’]s[ ] ) | ’s[ ]
          | : [ ]? \r? \n (?= [^\s:=]{{1,100}} \r? (?: \n | $ ) )  # Alone on the next line.
        )
      | (?P<space> [ \t]{{1,30}} )
    )
    (?= [^\s\u2100-\uffff]{{3}} | ["']
      | (?<==) \S | \S{{1,30}} \d [\d!@#$%&*] )                 # What WIDE_VALUE may be.
    (?! ["']? (?P=word) [=:] )                                  # Only the name once more.
    (?! ["']? \[redacted\] )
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
      [\s\u2000-\u206f\u2100-\uffff] | </ | \\[nr"]
    | ["'`] (?!\w)                      # The end of a string around it.
    | (?<==) ["']                       # The start of the next field's string.
    | [&;,] (?: [\w.-]{1,40} [=:] | ["'] )  # The next field.
    | $
"""
# Chinese, Japanese and Korean words follow a value without a space, so their letters end it,
# unless it starts with them, or they stand between its letters and its digits.
WIDE = r"[\u2600-\u27bf\u3005\u3041-\ud7ff\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]"
WIDE_VALUE = rf"""(?x)
      \w{{0,2}} {WIDE} (?: (?! です | を | 입니다 ) (?: \w | {WIDE} ) ){{0,60}}
    | (?<==) [A-Za-z]{{3,12}} {WIDE}{{1,8}} \d+ \b
"""
WIDE_CHOSEN = r"[^!-~][-_!@#$%&*]?(?![45]0\d$)\d[\d!@#$%&*]+$"  # 401 is a status of HTTP.
# The least that a random value has. Most of the keys and tokens in a log fall short of it.
MAY_BE_RANDOM = r"""(?x)
    (?: [bru]? \\? ["'“‘] [^\n]{0,100}? | (?= \S{12} ) \S{0,100}? ) [A-Za-z0-9]{8}
"""
SURELY_A_FILE = r"\.[a-z]{1,5}(?::\d+)*$|^(?:[~.]|/[a-z]{3,}/)"
VARIABLE = r"[*&$]?(?:[a-z]+\d{0,3}(?:_[a-z]+\d?|[A-Z][a-z]+)+\d?|(?:password|pw)\d)"
NUMBERING = r"(?i)(?:_v?\d\d?|v\d\d?|(?<!password)\d)$"  # Many a password ends in "password1".
# A type is known by its last word, or by being words that code goes on after.
TYPE = r"""(?x) (?! \w* \d[a-z]{2} )
    (?: (?: [A-Z]\w* )? (?: Array | Buffer | Bytes | Str | String | Hash | Digest | Key | Token
          | Credentials? | Mgr | Manager | Provider | Config ) \d{0,3} (?: [\s,;)\]] | $ )
      | [A-Z]{1,6} (?: [a-z]{2,}\d* | \d+ ) (?: [A-Z][a-z]{2,} ){1,5} (?: [,;)] | [ ][|=] ) )
"""
COUNT_OR_FOLDER = r"[\d/,_]+|[a-z]{1,7}|[a-z_]+(?:dir|path|Dir|Path)"
DATE = r"\d\d\.\d\d\.(?:19|20)\d\d"
OPERATORS = (" or ", " and ", " if ", " ?", " + ", " WHERE ", " where ")
CLOSING_SIGNS = ".,;:)]}"
SAMPLE = 100  # A longer value is judged by its start.
REST_OF_LINE = 20  # The characters after a value that bear on it.
MOST_REMEMBERED = 5000
# A random value can also come before its name, or some words after it.
RANDOM_VALUE = r"(?<![^\s\"'`(,])(?!0x\w{16}ULL)[\w+/-]{20,}=*(?![^\s\"'`).,;])"
NEARBY_WORDS = ("key", "token", "secret", "password", "credential")
NAME_BEFORE = r"""(?x)
    (?: (?<![a-z]) key | token | secret | password | credential ) s? ["'`*]{0,3}
    (?: (?: [ ,] [^\n:=.\[]{0,50} )? (?: : | [ ] (?: is | was | are | be | now | to ) )
      | [^\n.]{0,20} \[redacted\] ["'`]? (?: , | [ ]and | [ ]or )    # The next in a list.
      | [ :=>|-]* )
    [\s"'`,(]{1,20} $
"""
NAME_AFTER = r"[\"'`]? (?:is|as|for) (?:(?:the|my|y?our) )?(?:\w+ )?(?:key|token|secret|password)\b"


class Value:
    """What follows a name, without its quotes."""

    def __init__(self, text: str, position: int) -> None:
        quoted = re.compile(QUOTED_VALUE).match(text, position)
        self.is_quoted = bool(quoted)
        wide = None
        if quoted and quoted.lastgroup:
            self.start, self.end = quoted.span(quoted.lastgroup)
        else:
            self.start = position + text.startswith(("`", '"', "'", "("), position)
            if not text[self.start : self.start + SAMPLE].isascii():  # It is slow to compile.
                wide = re.compile(WIDE_VALUE).match(text, self.start)
            self._read_to = wide.end() if wide else values.end_of_groups(text, self.start)
            self.end = self._bare_end(text, self.start + SAMPLE)
        self.is_wide = bool(wide)
        self.is_grouped = self.end == values.end_of_groups(text, self.start)
        self.text = text[self.start : self.end][:SAMPLE]
        self.rest_of_line = text[self.end : self.end + REST_OF_LINE].partition("\n")[0].rstrip()

    def span(self, text: str) -> Span:
        """All of it, however long."""
        return self.start, self.end if self.is_quoted else self._bare_end(text, len(text))

    def _bare_end(self, text: str, limit: int) -> int:
        found = re.compile(VALUE_END).search(text, self._read_to, limit)
        value = text[self.start : found.start()] if found else ""
        return self.start + len(value.rstrip(CLOSING_SIGNS))


def find(text: str, lowered: str) -> Iterator[Span]:
    if any(word in lowered for word in names.WORDS):
        yield from _tied_values(text, lowered)
        yield from _nearby_values(text, lowered)


def _tied_values(text: str, lowered: str) -> Iterator[Span]:
    """A log can have 100,000 names in a megabyte, so the quick tests come first."""
    pattern = re.compile(NAME_AND_TIE)
    may_be_random = re.compile(MAY_BE_RANDOM)
    harmless: set[str] = set()  # Passages without a secret, which a log has many times.
    position = 0
    while tie := pattern.search(lowered, position):
        position = tie.end("word")
        passage = text[max(tie.start() - names.LOOK_BACK, 0) : tie.end() + SAMPLE + REST_OF_LINE]
        if passage in harmless:
            continue
        name = names.Name(text, tie.start(), tie["word"], tie["suffix"])
        is_ruled_out = name.promise == names.NOTHING or (
            name.promise == names.PERHAPS and not may_be_random.match(text, tie.end())
        )
        if not is_ruled_out:
            value = Value(text, tie.end())
            if Candidate(name, tie, value).is_secret():
                start, position = value.span(text)
                yield start, position
                continue
        if len(harmless) < MOST_REMEMBERED and tie.start() >= names.LOOK_BACK:
            harmless.add(passage)


class Candidate:
    """A name, the value after it, and the tie between them, which is a match of NAME_AND_TIE."""

    def __init__(self, name: names.Name, tie: re.Match[str], value: Value) -> None:
        self.name = name
        self.tie = tie
        self.value = value
        self.text = value.text
        self.sign = tie["sign"] or ""
        self.is_literal = value.is_quoted or bool(tie["element"] or tie["pair"])
        # Syntax ties the two, and not just the order of words.
        self.is_assigned = bool(self.sign or tie["pair"] or tie["element"]) or name.is_option
        is_operand = value.rest_of_line.startswith(OPERATORS) and not name.is_upper_case
        self.is_argument = is_operand or value.rest_of_line.startswith((",", ")"))
        # As in a shell, a URL or a connection string, where a value needs no quotes.
        self.sets_variable = self.sign == "=" and not self.is_argument and not value.is_quoted

    def is_secret(self) -> bool:
        if len(self.text) < 3 or values.is_stand_in(self.text):
            return False
        if self._is_passed_on() or (not self.value.is_quoted and self._is_call_or_type()):
            return False
        if re.fullmatch(values.VERSION_OR_NUMBER, self.text):
            is_password = self.name.promise == names.PASSWORD and self.name.is_upper_case
            return is_password and self.sets_variable and bool(re.fullmatch(DATE, self.text))
        if self.value.is_wide:
            return self.name.promise == names.PASSWORD and self._is_wide_password()
        if self._is_random() and not self._is_id():
            return True
        if self.name.promise == names.PASSWORD:
            return self._is_password()
        return self.name.promise == names.CREDENTIAL and self._is_credential()

    def _is_random(self) -> bool:
        parts = self.text.split()
        if values.is_reference(self.text):  # Or a token that has dots or slashes.
            if re.search(SURELY_A_FILE, self.text):
                return False
            parts = re.split(r"[./\\]", self.text)
        return any(values.looks_generated(part) for part in parts if len(part) >= 12)

    def _is_id(self) -> bool:
        """As in "resume session 4f1c…", "it will pass on 4f1c…" and "PASS: TestParseJSON"."""
        if self.name.word == "session" and values.is_hash_or_uuid(self.text) and "-" in self.text:
            return True
        if self.name.is_vague and values.is_wordy(self.text):
            return True
        if self.is_assigned or self.name.promise != names.PERHAPS:
            return False
        if self.name.word not in ("key", "token"):
            return True
        is_account = self.text.startswith("0x") and values.is_commit(self.text)
        return is_account or (_may_be_id(self.text) and not self.name.is_handed_over)

    def _is_password(self) -> bool:
        """For a value that is not random. The ties are tried from the firmest to the loosest."""
        if self.value.is_grouped:
            return True
        if self.name.is_vague and not self.is_literal and re.fullmatch(COUNT_OR_FOLDER, self.text):
            return False
        if self.sets_variable:
            is_setting = self.text.lower() in values.ORDINARY or self.text.isdigit()
            return values.looks_chosen(self.text) or not (is_setting or values.is_holder(self.text))
        if values.is_ordinary(self.text):
            return False
        if self.is_literal:
            return self._is_literal_password()
        is_recipient = (self.tie["words"] or "").endswith("to ") and not self.name.is_set
        if is_recipient or self._is_code():
            return False
        if values.looks_chosen(self.text):
            is_next_word = self.tie["space"] and not self.name.is_option
            is_identifier = is_next_word and "_" in self.text  # "password test_login_2 fails"
            return not is_identifier and not self.tie["argument"]
        return self._stands_alone() and not values.is_holder(self.text)

    def _is_literal_password(self) -> bool:
        """For a value in quotes or in a tag, which is no part of the sentence around it."""
        if values.is_sentence(self.text) or values.is_holder(self.text):
            return False
        if self.tie["argument"]:  # After a comma, it may only be the next in a list of fields.
            is_given_to_name = "(" in self.tie["argument"] or self.name.is_upper_case
            return is_given_to_name and values.looks_chosen(self.text)
        is_label = self.text.istitle() and self.text.isalpha()  # A translation of "Password".
        is_validation = re.match(r"[a-z]+\|[a-z]|required,", self.text)  # required|min:8
        return not is_label and not is_validation

    def _is_wide_password(self) -> bool:
        """Without spaces, a sentence is one word too. Few sentences end in a number."""
        is_all_given = self.value.start == self.tie.end() and self.value.rest_of_line[:1].isascii()
        return (self.sets_variable and is_all_given) or bool(re.search(WIDE_CHOSEN, self.text))

    def _is_credential(self) -> bool:
        """For a value that is not random, as a key for development often is not."""
        if not self.is_assigned or self._is_code():
            return False
        if self.value.is_grouped:
            return any(map(str.isalpha, self.text))
        if self.text.isdigit() or " " in self.text:
            return False
        if values.looks_chosen(self.text):
            return len(self.text) >= 6
        is_plain = self.text.isalpha() and not values.is_ordinary(self.text)
        return self.sets_variable and is_plain and len(self.text) >= 8

    def _is_passed_on(self) -> bool:
        """As in `self.db_password=dbPassword`, `token=user_token_2` and `password=new_hash`."""
        may_be_code = not self.value.is_quoted and not self.name.is_upper_case
        stem = re.sub(NUMBERING, "", self.text) if may_be_code else self.text
        value = re.sub("[*_-]", "", stem.lower())
        ends_like_name = value.endswith((self.name.word, "hash", "hashed", "digest"))
        if may_be_code and ends_like_name and re.fullmatch(VARIABLE, stem):
            return True
        return self.name.word in value and re.sub("[_-]", "", self.name.whole).endswith(value)

    def _is_call_or_type(self) -> bool:
        is_annotation = self.sign.rstrip() == ":"
        is_type = is_annotation and re.match(TYPE, self.text + self.value.rest_of_line)
        return bool(is_type) or values.is_call(self.text)

    def _is_code(self) -> bool:
        """As in `password = new_password1` and `login(password=oldHash2)`."""
        if not self.sign or self.value.is_quoted:
            return False
        ends_statement = self.value.rest_of_line.startswith((";", "}", " }"))
        may_be_code = " =" in self.sign or ends_statement or self.is_argument
        return may_be_code and bool(re.fullmatch(VARIABLE, self.text))

    def _stands_alone(self) -> bool:
        """Whether a plain word is all that is given, as in YAML, and so carries no sentence."""
        is_foreign = self.name.word in names.FOREIGN_WORDS
        if is_foreign or not re.fullmatch(r"[A-Za-z][A-Za-z_!-]{5,}", self.text):
            return False
        rest = self.value.rest_of_line
        if self.name.is_option:
            return not rest or rest.startswith((" -", " \\"))
        if self.sign.rstrip() != ":":
            return False
        ends_line = not rest or rest.lstrip().startswith("#")
        return self.name.is_offered or (ends_line and self.name.is_field)


def _may_be_id(value: str) -> bool:
    """Hex digits of another length than a commit's are as likely a key as any random value is."""
    return values.is_commit(value) or ("-" in value and values.is_hash_or_uuid(value))


def _nearby_values(text: str, lowered: str) -> Iterator[Span]:
    """As in "here is the token, keep it safe: …" and "use … as the API key"."""
    for found in re.finditer(RANDOM_VALUE, text, re.ASCII):
        is_named = re.compile(NAME_AFTER).match(lowered, found.end())
        before = lowered[max(found.start() - 90, 0) : found.start()]
        may_follow_name = any(word in before for word in NEARBY_WORDS)
        if not is_named and (not may_follow_name or _may_be_id(found[0])):
            continue
        is_path = re.match(r"/?[a-z_]{3,}/[a-z_]{3,}", found[0])
        if is_path or not values.looks_generated(found[0]):
            continue
        if name := re.search(NAME_BEFORE, before):
            is_public = names.ends_in(before[: name.start()], names.IS_NO_SECRET)
            if not is_public and not names.ends_in_label(before):
                yield found.span()
        elif is_named:
            yield found.span()
