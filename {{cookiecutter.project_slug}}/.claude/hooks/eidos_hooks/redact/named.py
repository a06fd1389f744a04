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
from eidos_hooks.redact.values import SAMPLE, Span

# This pattern finds a name, and what ties a value to it, in a text in lower case. The ties are:
#
#   pair       "name": "DB_PASSWORD", "value": …
#   sign       password = …    password: …    Authorization: Bearer …
#   element    <password>…</password>
#   cell       | password | … |
#   argument   setPassword("…")    "password", "…"
#   words      the password for the database is …
#   space      --password …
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
# One of these ends a value that has no quotes.
VALUE_END = r"""(?x)
      [\s\u2000-\u206f\u2100-\uffff] | </ | \\[nr"]
    | ["'`] (?!\w)                      # The end of a string around it.
    | (?<==) ["']                       # The start of the next field's string.
    | [&;,] (?: [\w.-]{1,40} [=:] | ["'] )  # The next field.
    | [)\]}>,;:|(\[<]{1,3} https?://    # A link.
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
# Every random value matches this quick test, which most of the keys and tokens in a log fail.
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
REST_OF_LINE = 20  # This many characters after a value bear on it.
MOST_REMEMBERED = 5000
# A random value can also come before its name, or some words after it.
RANDOM_VALUE = r"(?<![^\s\"'`(,])(?!0x\w{16}ULL)[\w+/-]{20,}=*(?![^\s\"'`).,;])"
NEARBY_WORDS = ("key", "token", "secret", "password", "credential")
NEARBY = 90  # A name can stand this many characters before a random value.
NAME_BEFORE = r"""(?x)
    (?: (?<![a-z]) key | token | secret | password | credential ) s? ["'`*]{0,3}
    (?: (?: [ ,] [^\n:=.\[]{0,50} )? (?: : | [ ] (?: is | was | are | be | now | to ) )
      | [^\n.]{0,20} \[redacted\] ["'`]? (?: , | [ ]and | [ ]or )    # The next in a list.
      | [ :=>|-]* )
    [\s"'`,(]{1,20} $
"""
NAME_AFTER = r"[\"'`]? (?:is|as|for) (?:(?:the|my|y?our) )?(?:\w+ )?(?:key|token|secret|password)\b"


class Value:
    """The value that follows a name, without its quotes.

    text           has at most SAMPLE characters, which is enough to judge the value.
    is_wide        says that it has Chinese, Japanese or Korean letters.
    is_grouped     says that it is a passphrase, or a code in groups.
    rest_of_line   is the start of what follows it on its line.
    """

    def __init__(self, text: str, position: int) -> None:
        quoted = re.compile(QUOTED_VALUE).match(text, position)
        self.is_quoted = bool(quoted)
        self.is_wide = False
        if quoted and quoted.lastgroup:
            self.start, self.end = quoted.span(quoted.lastgroup)
        else:
            has_opening_sign = text.startswith(("`", '"', "'", "("), position)
            self.start = position + 1 if has_opening_sign else position
            wide = _match_wide_value(text, self.start)
            self.is_wide = bool(wide)
            # Up to here, neither a space nor a wide letter ends the value.
            self._earliest_end = wide.end() if wide else values.end_of_groups(text, self.start)
            self.end = self._end_without_quotes(text, self.start + SAMPLE)
        self.is_grouped = self.end == values.end_of_groups(text, self.start)
        self.text = text[self.start : self.end][:SAMPLE]
        following = text[self.end : self.end + REST_OF_LINE]
        self.rest_of_line = following.partition("\n")[0].rstrip()

    def span(self, text: str) -> Span:
        """Return the span of the whole value, however long it is."""
        if self.is_quoted:
            return self.start, self.end
        return self.start, self._end_without_quotes(text, len(text))

    def _end_without_quotes(self, text: str, limit: int) -> int:
        ending = re.compile(VALUE_END).search(text, self._earliest_end, limit)
        value = text[self.start : ending.start()] if ending else ""
        return self.start + len(value.rstrip(CLOSING_SIGNS))


def _match_wide_value(text: str, start: int) -> re.Match[str] | None:
    if text[start : start + SAMPLE].isascii():
        return None  # The pattern is slow to compile, and most texts never need it.
    return re.compile(WIDE_VALUE).match(text, start)


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the span of each secret that a name gives away. `lowered` is `text` in lower case."""
    if any(word in lowered for word in names.WORDS):
        yield from _tied_values(text, lowered)
        yield from _nearby_values(text, lowered)


def _tied_values(text: str, lowered: str) -> Iterator[Span]:
    """Yield the secrets that directly follow their names.

    A log can have 100,000 names in a megabyte, mostly in lines that repeat. So a passage that has
    been found harmless is not judged again.
    """
    pattern = re.compile(NAME_AND_TIE)
    harmless_passages: set[str] = set()
    position = 0
    while tie := pattern.search(lowered, position):
        position = tie.end("word")
        passage_start = tie.start() - names.LOOK_BACK
        passage_end = tie.end() + SAMPLE + REST_OF_LINE
        passage = text[max(passage_start, 0) : passage_end]
        if passage in harmless_passages:
            continue
        if span := _secret_after(tie, text):
            yield span
            position = span[1]
        elif passage_start >= 0 and len(harmless_passages) < MOST_REMEMBERED:
            harmless_passages.add(passage)


def _secret_after(tie: re.Match[str], text: str) -> Span | None:
    """Return the span of the value after a name and its tie, if that value is a secret."""
    name = names.Name(text, tie.start(), tie["word"], tie["suffix"])
    if name.promise == names.NOTHING:
        return None
    if name.promise == names.PERHAPS and not re.compile(MAY_BE_RANDOM).match(text, tie.end()):
        return None
    value = Value(text, tie.end())
    return value.span(text) if Candidate(name, tie, value).is_secret() else None


class Candidate:
    """A name, the value after it, and the tie between them, which is a match of NAME_AND_TIE.

    is_literal      says that quotes or a tag set the value off from the text around it.
    is_assigned     says that syntax ties the two, and not just the order of words.
    is_argument     says that code goes on after the value, as in a call or an expression.
    sets_variable   says that it is `name=value` as in a shell, a URL or a connection string, where
                    a value needs no quotes.
    """

    def __init__(self, name: names.Name, tie: re.Match[str], value: Value) -> None:
        self.name = name
        self.tie = tie
        self.value = value
        self.text = value.text
        self.sign = tie["sign"] or ""
        self.is_literal = value.is_quoted or bool(tie["element"] or tie["pair"])
        self.is_assigned = bool(self.sign or tie["pair"] or tie["element"]) or name.is_option
        is_operand = value.rest_of_line.startswith(OPERATORS) and not name.is_upper_case
        self.is_argument = is_operand or value.rest_of_line.startswith((",", ")"))
        self.sets_variable = self.sign == "=" and not self.is_argument and not value.is_quoted

    def is_secret(self) -> bool:
        """Tell whether the value is a secret. What is plainly none is ruled out first."""
        promises_password = self.name.promise == names.PASSWORD
        if len(self.text) < 3 or values.is_stand_in(self.text):
            return False
        if self._is_passed_on() or self._is_call_or_type() or self._is_on_blockchain():
            return False
        if re.fullmatch(values.VERSION_OR_NUMBER, self.text):
            return promises_password and self._is_date_as_password()
        if self.value.is_wide:
            return promises_password and self._is_wide_password()
        if self._is_random() and not self._is_id():
            return True
        if promises_password:
            return self._is_password()
        return self.name.promise == names.CREDENTIAL and self._is_credential()

    def _is_on_blockchain(self) -> bool:
        """Tell whether the value is the public address of an account, or of a coin's contract."""
        may_be_public = self.name.word == "token" or self.name.promise == names.PERHAPS
        return may_be_public and self.text.startswith("0x") and values.is_commit(self.text)

    def _is_date_as_password(self) -> bool:
        """Tell whether the text is like DB_PASSWORD=24.12.1985, whose value is no version."""
        is_in_environment = self.name.is_upper_case and self.sets_variable
        return is_in_environment and bool(re.fullmatch(DATE, self.text))

    def _is_random(self) -> bool:
        parts = self.text.split()
        if values.is_reference(self.text):  # A token with dots or slashes looks like one too.
            if re.search(SURELY_A_FILE, self.text):
                return False
            parts = re.split(r"[./\\]", self.text)
        return any(values.looks_generated(part) for part in parts if len(part) >= 12)

    def _is_id(self) -> bool:
        """Tell whether a random value only identifies something.

        It does in "resume session 4f1c…", "it will pass on 4f1c…" and "PASS: TestParseJSON".
        """
        if self.name.word == "session" and _is_uuid(self.text):
            return True
        if self.name.is_vague and values.is_wordy(self.text):
            return True
        if self.is_assigned or self.name.promise != names.PERHAPS:
            return False
        if self.name.word not in ("key", "token"):
            return True
        return _may_be_id(self.text) and not self.name.is_handed_over

    def _is_password(self) -> bool:
        """Tell whether a value that is not random is a password.

        The ties are tried from the firmest to the loosest.
        """
        if self.value.is_grouped:
            return True
        may_mean_something_else = self.name.is_vague and not self.is_literal
        if may_mean_something_else and re.fullmatch(COUNT_OR_FOLDER, self.text):
            return False
        if self.sets_variable:
            return self._is_password_in_variable()
        if values.is_ordinary(self.text):
            return False
        if self.is_literal:
            return self._is_literal_password()
        return self._is_bare_password()

    def _is_password_in_variable(self) -> bool:
        """Judge the value of `password=…`, where even a plain word is likely the password."""
        if values.looks_chosen(self.text):
            return True
        is_setting = self.text.lower() in values.ORDINARY or self.text.isdigit()
        return not is_setting and not values.is_holder(self.text)

    def _is_literal_password(self) -> bool:
        """Judge a value in quotes or in a tag, which is no part of the sentence around it."""
        if values.is_sentence(self.text) or values.is_holder(self.text):
            return False
        if self.tie["argument"]:  # After a comma, it may only be the next in a list of fields.
            is_given_to_name = "(" in self.tie["argument"] or self.name.is_upper_case
            return is_given_to_name and values.looks_chosen(self.text)
        is_label = self.text.istitle() and self.text.isalpha()  # It may translate "Password".
        is_validation = re.match(r"[a-z]+\|[a-z]|required,", self.text)  # It may be required|min:8.
        return not is_label and not is_validation

    def _is_bare_password(self) -> bool:
        """Judge a value without quotes, which may be just the next word in a sentence or code."""
        follows_to = (self.tie["words"] or "").endswith("to ")
        is_recipient = follows_to and not self.name.is_set  # "Send the password to amy2."
        if is_recipient or self._is_variable_in_code():
            return False
        if values.looks_chosen(self.text):
            is_next_word = self.tie["space"] and not self.name.is_option
            is_identifier = is_next_word and "_" in self.text  # "The password test_2 fails."
            return not is_identifier and not self.tie["argument"]
        return self._stands_alone() and not values.is_holder(self.text)

    def _is_wide_password(self) -> bool:
        """Judge a value in a script without spaces, in which a whole sentence is one word too.

        It counts if it is all that a variable is set to, or if it ends in a number, as few
        sentences do.
        """
        follows_tie_directly = self.value.start == self.tie.end()
        is_whole_value = follows_tie_directly and self.value.rest_of_line[:1].isascii()
        if self.sets_variable and is_whole_value:
            return True
        return bool(re.search(WIDE_CHOSEN, self.text))

    def _is_credential(self) -> bool:
        """Tell whether a value that is not random is a key, as one for development may be."""
        if not self.is_assigned or self._is_variable_in_code():
            return False
        if self.value.is_grouped:
            return any(character.isalpha() for character in self.text)
        if self.text.isdigit() or " " in self.text:
            return False
        if values.looks_chosen(self.text):
            return len(self.text) >= 6
        is_unusual_word = self.text.isalpha() and not values.is_ordinary(self.text)
        return self.sets_variable and is_unusual_word and len(self.text) >= 8

    def _is_passed_on(self) -> bool:
        """Tell whether the value is a variable that is named for the same secret.

        It is in `self.db_password=dbPassword`, `token=user_token_2` and `password=new_hash`.
        """
        may_be_code = not self.value.is_quoted and not self.name.is_upper_case
        variable = re.sub(NUMBERING, "", self.text) if may_be_code else self.text
        joined_value = re.sub("[*_-]", "", variable.lower())
        ends_like_name = joined_value.endswith((self.name.word, "hash", "hashed", "digest"))
        if may_be_code and ends_like_name and re.fullmatch(VARIABLE, variable):
            return True
        if self.name.word not in joined_value:
            return False
        joined_name = re.sub("[_-]", "", self.name.whole)
        return joined_name.endswith(joined_value)

    def _is_call_or_type(self) -> bool:
        """Tell whether the text is like `password = read()` or `password: SecretStr`."""
        if self.value.is_quoted:
            return False
        is_annotation = self.sign.rstrip() == ":"
        is_type = is_annotation and re.match(TYPE, self.text + self.value.rest_of_line)
        return bool(is_type) or values.is_call(self.text)

    def _is_variable_in_code(self) -> bool:
        """Tell whether the text is like `password = new_password1` or `f(password=oldHash2)`."""
        if not self.sign or self.value.is_quoted:
            return False
        ends_statement = self.value.rest_of_line.startswith((";", "}", " }"))
        may_be_code = " =" in self.sign or ends_statement or self.is_argument
        return may_be_code and bool(re.fullmatch(VARIABLE, self.text))

    def _stands_alone(self) -> bool:
        """Tell whether a plain word is all that is given, as in YAML, and starts no sentence."""
        if self.name.word in names.FOREIGN_PASSWORD_WORDS:
            return False  # We know only the English words that describe a password.
        if not re.fullmatch(r"[A-Za-z][A-Za-z_!-]{5,}", self.text):
            return False
        rest = self.value.rest_of_line
        if self.name.is_option:
            return not rest or rest.startswith((" -", " \\"))
        if self.sign.rstrip() != ":":
            return False
        ends_line = not rest or rest.lstrip().startswith("#")
        return self.name.is_offered or (ends_line and self.name.is_field)


def _is_uuid(value: str) -> bool:
    return "-" in value and values.is_hash_or_uuid(value)


def _may_be_id(value: str) -> bool:
    """Tell whether a value is a commit hash or a UUID. Other hex digits are as likely a key."""
    return values.is_commit(value) or _is_uuid(value)


def _nearby_values(text: str, lowered: str) -> Iterator[Span]:
    """Yield the random values that have a name some words before them, or just after them.

    Examples are "here is the token, keep it safe: …" and "use … as the API key".
    """
    for match in re.finditer(RANDOM_VALUE, text, re.ASCII):
        value = match[0]
        before = lowered[max(match.start() - NEARBY, 0) : match.start()]
        has_name_after = re.compile(NAME_AFTER).match(lowered, match.end())
        may_have_name_before = any(word in before for word in NEARBY_WORDS)
        if not has_name_after and (not may_have_name_before or _may_be_id(value)):
            continue
        is_path = re.match(r"/?[a-z_]{3,}/[a-z_]{3,}", value)
        if is_path or not values.looks_generated(value):
            continue
        if name_before := re.search(NAME_BEFORE, before):
            is_public = names.ends_in(before[: name_before.start()], names.IS_NO_SECRET)
            if not is_public and not names.ends_in_label(before):
                yield match.span()
        elif has_name_after:
            yield match.span()
