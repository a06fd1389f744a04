"""Says what a name, such as `DB_PASSWORD` or `sort_key`, promises about its value."""

from __future__ import annotations

import re

# A name makes one of these four promises.
PASSWORD = "a secret that a person may have chosen"
CREDENTIAL = "a secret that was issued"
PERHAPS = "a secret only if it is random"
NOTHING = "no secret, even if it is random"

FOREIGN_PASSWORD_WORDS = (
    *("passwort", "kennwort", "wachtwoord", "mot de passe", "contraseña", "senha", "hasło"),
    *("пароль", "密码", "パスワード", "비밀번호"),
)
PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passcode", "identified by"),
    *FOREIGN_PASSWORD_WORDS,
)
# These words mean other things too, so the word before them decides.
SHORT_PASSWORD_WORDS = ("pass", "pwd", "pw")
CREDENTIAL_WORDS = ("authorization", "bearer", "credentials", "credential", "creds")
OTHER_WORDS = (
    *("secret", "token", "key", "auth", "signature", "sig", "session", "sessid", ".sid", "_pat"),
    *("salt", "jwt", "schlüssel", "токен", "ключ", "密钥"),
)
# The words are tried in this order, so "password" has to come before "pass".
WORDS = (*PASSWORD_WORDS, *SHORT_PASSWORD_WORDS, *CREDENTIAL_WORDS, *OTHER_WORDS)

# The next three lists hold what can come just before a word, as in db_pass, api_key and sort_key.
HAS_AN_ACCOUNT = (
    *("db", "database", "sql", "pg", "postgres", "redis", "mongo", "smtp", "mail", "ftp", "ssh"),
    *("sudo", "ldap", "admin", "root", "user", "auth", "login", "store", "key", "require"),
    *("become", "wifi"),
)
GRANTS_ACCESS = (
    *("api", "access", "auth", "account", "private", "encryption", "signing", "master"),
    *("license", "refresh", "bearer", "bot"),
)
IS_NO_SECRET = (
    *("public", "publishable", "pub", "host", "gpg", "cache", "primary", "foreign", "partition"),
    *("sort", "row", "object", "s3", "routing", "idempotency", "dedup", "dedupe", "lookup"),
    *("unique", "shard", "page", "next", "continuation", "recv"),
)
# With one of these before "secret", the value is only the name under which a cluster keeps one.
KEPT_ELSEWHERE = r"existing|(?:pull|tls|cert|credentials|external|sealed)[_-]?$"
HANDS_OVER = r"""(?x)
    (?: ^ | [.,:;!] | \b (?: and | use | try | here's | here[ ]is ) ) [ ]?
    (?: the | this | my | our ) [ ] (?: \w+ [ ] )? $
"""
SEPARATORS = " _.-"
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
ACCOUNT_BEFORE = r"\b(?:user|username|login|email)[:= ]+\S+[ ,/]+$"
LOOK_BACK = 40  # This many characters before a word bear on it.
# The next two judge a suffix: DB_PASSWORD_PROD is still a password, and PASSWORD_FILE is none.
SAME_SECRET = r"(?:[_-]?(?:prod|production|dev|staging|test|live|local|old|new|base|value|\d+))*"
ABOUT_A_SECRET = r".*(?:ids?|sha\d*|hash|commit|rev|fingerprint|name|file|path|dir|ur[il]|address)"
# A label says that the random value after it only identifies something.
LABEL = r"""(?x)
    (?: (?: (?<![A-Za-z]) (?i: id | oid | uuid | sha | sha-?\d+ | md5 | h1 | rev | head | trace )
          | [a-z] (?: Id | ID | Sha ) )
      | (?i: commit | hash | checksum | digest | fingerprint | revision | etag | _address )
    ) s? (?: [ ] (?: is | was | are ) )? [ \t\\"'`*:=>(]{1,8} $
"""


def ends_in_label(before: str) -> bool:
    """Tell whether the text before a value marks it as an id. A session's id is still a secret."""
    opens_an_account = re.search(r"(?i)(?:secret|session|password)[ _-]?(?:id|hash)\W*$", before)
    return bool(re.search(LABEL, before)) and not opens_an_account


def ends_in(before: str, endings: tuple[str, ...]) -> bool:
    """Tell whether the text before a word has one of the endings, as "api_" has "api"."""
    return before.rstrip(SEPARATORS).endswith(endings)


class Name:
    """A name in a text that has one of WORDS in it.

    In DB_PASSWORD_PROD the prefix is "db_", the word is "password" and the suffix is "_prod".

    whole        is all three together, in lower case.
    is_option    says that the name starts with --.
    is_offered   says that it is offered for use, as in "log in with password: …".
    promise      is PASSWORD, CREDENTIAL, PERHAPS or NOTHING.
    """

    def __init__(self, text: str, start: int, word: str, suffix: str) -> None:
        end = start + len(word)
        self.word = word
        self._suffix = suffix
        self._word_as_written = text[start:end]
        self._after_word = text[end : end + 2]
        nearby_text = text[max(start - LOOK_BACK, 0) : start]
        self._before_word = nearby_text.rpartition("\n")[2].lower()
        self._before_name = self._before_word.rstrip(NAME_CHARACTERS)
        self._prefix = self._before_word.removeprefix(self._before_name)
        self.whole = self._prefix + word + suffix
        self.is_option = self._prefix.startswith("--")
        self.is_upper_case = self._word_as_written.isupper()
        self.is_offered = self._before_word.endswith(("use ", "with ", "using "))
        self.promise = self._promise()

    @property
    def is_vague(self) -> bool:
        """Tell whether the name may as well count passing tests, or hold the working directory."""
        return self.whole in ("pass", "pwd") and not self._follows_account

    @property
    def is_field(self) -> bool:
        """Tell whether the name is a key in a config, or follows an account.

        "Password:" at the start of a line may only open a note.
        """
        starts_line = not self._before_name.strip(" \t-*>#")
        is_capitalised = self._word_as_written.istitle() and not self._prefix
        return (starts_line and not is_capitalised) or self._follows_account

    @property
    def is_set(self) -> bool:
        """Tell whether the text is like "change the password to …", and not "send it to …"."""
        return bool(re.search(r"set|chang|updat", self._before_word))

    @property
    def is_handed_over(self) -> bool:
        """Tell whether the text is like "the key is …", and not "the fix for the key is …"."""
        return bool(re.search(HANDS_OVER, self._before_word))

    @property
    def _follows_account(self) -> bool:
        return bool(re.search(ACCOUNT_BEFORE, self._before_word))

    def _promise(self) -> str:
        """Judge the name, first by what stands around its word and then by the word itself."""
        if self.word in ("key", "token") and ends_in(self._before_word, IS_NO_SECRET):
            return NOTHING
        if self.word == "secret" and re.search(KEPT_ELSEWHERE, self._prefix):
            return PERHAPS
        if self.word == "identified by" and not self.is_upper_case:
            is_sql = re.search(r"create |alter |grant |@", self._before_word)
            return PASSWORD if is_sql else PERHAPS
        if self.word == "session" and self._suffix in ("id", "_id"):
            return PERHAPS
        if self._suffix and not re.fullmatch(SAME_SECRET, self._suffix):
            is_other_word = self._suffix[0].isalpha() and self._suffix != "s"
            is_about_secret = re.fullmatch(ABOUT_A_SECRET, self._suffix)
            return NOTHING if is_other_word or is_about_secret else PERHAPS
        return self._promise_of_word()

    def _promise_of_word(self) -> str:
        if self.word in PASSWORD_WORDS:
            return PASSWORD
        if self.word in SHORT_PASSWORD_WORDS:
            return PASSWORD if self._abbreviates_password() else PERHAPS
        if self.word == "secret":
            return PASSWORD if self._prefix else CREDENTIAL
        if self.word in ("key", "token"):
            if ends_in(self._prefix, ("secret",)):
                return PASSWORD
            is_named_token = self.word == "token" and self._prefix != ""
            grants_access = ends_in(self._before_word, GRANTS_ACCESS)
            return CREDENTIAL if is_named_token or grants_access else PERHAPS
        return CREDENTIAL if self.word in CREDENTIAL_WORDS else PERHAPS

    def _abbreviates_password(self) -> bool:
        """Tell whether "pass", "pwd" or "pw" stands for "password" here."""
        if ends_in(self._prefix, HAS_AN_ACCOUNT) or self._follows_account:
            return True
        if self.word != "pass":
            ends_another_word = self._prefix[-1:].isalpha()
            return not ends_another_word
        if self._prefix:
            return self.is_option or (self.is_upper_case and self._prefix.endswith("_"))
        if self._after_word.startswith("="):
            return True
        # What is left has to be a key in a config or an object. "PASS: test_login", "First pass:
        # read it" and "if so, pass 'utf8'" are not.
        is_lower_case = self._word_as_written == "pass"
        ends_like_key = self._after_word.startswith((":", " =", '"', "'", "\\"))
        previous_character = self._before_word.rstrip()[-1:]
        starts_like_key = not previous_character or previous_character in "{(,-\"'"
        return is_lower_case and ends_like_key and starts_like_key
