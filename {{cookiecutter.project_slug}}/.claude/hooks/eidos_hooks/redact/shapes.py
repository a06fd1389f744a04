"""Finds the secrets that show what they are by their own form, or by the form around them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eidos_hooks.redact import names, values
from eidos_hooks.redact.values import Span


class Shape(NamedTuple):
    """One form in which a secret can stand.

    hints      are texts in lower case. A text without any of them is not searched.
    pattern    has a group `secret`. It starts with plain text if it can, which is found fastest.
    confirms   has the last word on whether that group holds a secret. By default it always does.
    """

    hints: tuple[str, ...]
    pattern: str
    confirms: Callable[[str], bool] = bool


def _is_real(value: str) -> bool:
    """Tell whether a value is more than a stand-in such as $TOKEN."""
    return not values.is_stand_in(value)


def _is_password(value: str) -> bool:
    """Judge a value in a place that holds only passwords, where an example has a plain word."""
    is_plain_word = value.lower() in EXAMPLES or value in values.JOINING
    return not is_plain_word and _is_real(value)


def _is_password_in_sentence(value: str) -> bool:
    """Judge a value in a sentence, where a word, a number or a name in code may stand as well."""
    is_something_else = re.fullmatch(NO_PASSWORD, value) or values.is_call(value)
    return not is_something_else and _is_real(value) and values.looks_chosen(value)


def _is_token(value: str) -> bool:
    """Judge what follows a provider's prefix, where a branch such as sk-move-tables has words."""
    return bool(re.search(r"[A-Za-z0-9]{16}|\d{9}", value)) or values.looks_generated(value)


EXAMPLES = ("password", "passwd", "pass", "pwd", "pw", "token", "flag", "option")
PRIVATE_KEY = r"""(?xs)
    -----BEGIN[ ][A-Z0-9 ]{0,30}PRIVATE[ ]KEY[A-Z ]{0,9}-----
    (?P<secret>
        (?: \W{1,20} (?: Proc-Type | DEK-Info | Version | Comment ) : [^\n]{1,80} ){0,3}
        (?: (?: \W | \\[rn] ){0,60}?                            # A line's end, however quoted.
            [A-Za-z0-9+/]{32,} =* )+
        (?: .{0,120}? (?=-----END) )?                           # The last line is short.
    )
"""
PROVIDER_PREFIXES = """
    sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-
    glrt- gldt- glsa_ xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- AIza GOCSPX- ya29. pypi-Ag
    npm_ hf_ gsk_ xai- pplx- r8_ SG. shpat_ shpss_ dop_v1_ doo_v1_ dckr_pat_ lin_api_ ntn_ sbp_
    sb_secret_ sntrys_ sntryu_ hvs. tskey- PMAK- ATATT sq0atp- sq0csp- figd_ nfp_ AGE-SECRET-KEY-
"""
URL_PASSWORD = r"""(?x)
    :// [^\s:/?\#]{0,100} :
    (?! \d{1,5} [/?\#] )                            # A port.
    (?P<secret> (?: (?!://) [^\s"'<>] ){1,200} ) @ (?= [\w\[$({/] )
"""
WEBHOOK = r"""(?x)
    / (?: services/T\w{5,15}/B\w{5,15} | api/webhooks/\d{10,25} ) / (?P<secret> [\w-]{20,} )
"""
ARGUMENT = r"""
    ["']? (?P<secret> (?<=") [^"\n]{1,200} (?=") | (?<=') [^'\n]{1,200} (?=') | [^\s"'`]{1,200} )
"""
# People hand over an account and its password like this: "log in with admin / hunter2".
ACCOUNT = r"""(?x)
    [LlSsCc] (?: og [ ]? in | ign [ ] in | reds | redentials ) :?   # One set is found fastest.
    (?: [ ] (?: with | as | are | is ) :? )? [ ]
    [\w.@+-]{1,60} (?: : | [ ]/[ ] )
    (?P<secret> [^\s"'`]{4,100}? ) [.,;]? (?!\S)
"""
ACCOUNT_IN_CODE = rf"""(?x)
    (?: auth [ ]? = [ ]? | BasicAuth | DigestAuth )
    \( ["'] [^"'\n]{{1,100}} ["'] , [ ]? (?=["']) {ARGUMENT}
"""
# These values have digits or signs, and are still no password when they stand in a sentence.
NO_PASSWORD = r"""(?xi)
      [\d\W]+ | \w+_\w+ | .*/.*                     # A number, a name in code, a path.
    | [\w.+-]+ @ [\w-]+ \. [a-z.]+                  # A mail address.
    | (?: user | admin | input | field | line | step | option | arg | saml | ldap ) \d
"""
PASSWORD_FIRST = r"""(?x)
    (?<!\S) ["'`]? (?P<secret> [^\s"'`]{5,100} ) ["'`]?
    [ ] (?: is | as ) [ ] (?: the | my ) [ ] (?: \w+ [ ] )? password
    (?= [.,;!\n] | $ | [ ]for[ ] )
"""
PIPED_PASSWORD = rf"""(?x)
    echo [ ] (?: -n [ ] )? {ARGUMENT} ["']? [ ]? \| [ ]?
    (?: [^\n|]{{0,100}} -- (?: password-stdin | with-token ) | sudo [ ] -k?S )
"""
# A database driver takes its password like this: "app:hunter2@tcp(db:3306)/shop".
DRIVER_PASSWORD = r""":(?<=\w:)(?P<secret>[^\s:"'`]{1,200})@(?:tcp|unix)\("""
WITH_USER = (
    r"(?: (?: -u | --username ) [ ] \S{1,100} [ ] -p [ ] | -p [ ] (?= \S{1,100} [ ] -u [ ] ) )"
)
ZIP_PASSWORD = rf"(?x) zip (?<!\.zip) (?: [ ]-\w{{1,9}} ){{0,5}} [ ] -[a-z]{{0,5}}P [ ] {ARGUMENT}"
AWS_KEY_ID = r"(?P<secret>A[KS]IA(?<!\w{5})[A-Z0-9]{16})\b"
AWS_SECRET_AFTER_ID = r"AKIA[A-Z0-9]{16}\W{1,3}(?P<secret>[A-Za-z0-9+/]{40})(?![\w/])"
JSON_WEB_TOKEN = r"(?P<secret>eyJ(?<![\w-]{4})[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
TELEGRAM_BOT_TOKEN = r":(?<=\d{8}:)(?P<secret>AA[\w-]{30,})"
TOKEN_AS_USER_IN_URL = r"://(?P<secret>[\w-]{20,200})[@:]"
OAUTH_CODE = r"code=(?<=[?&]code=)(?P<secret>[\w%./-]{20,})"
VAULT_LOGIN = r"vault login (?P<secret>[\w.-]{16,})"


def _provider(prefix: str) -> Shape:
    """Make the shape of a token that starts with its provider's prefix."""
    escaped = re.escape(prefix)
    starts_a_word = rf"(?:(?<![A-Za-z0-9]{escaped})|(?<=\\[nt]{escaped}))"
    pattern = rf"(?P<secret>{escaped}{starts_a_word}[\w-]{{16,}}(?:\.[\w-]{{16,}})*=*)"
    return Shape((prefix.lower(),), pattern, lambda token: _is_token(token.removeprefix(prefix)))


def _option(program: str, option: str) -> Shape:
    """Make the shape of a password that follows an option on a program's command line."""
    # The search for the option ends where the program comes again, so no text is read twice.
    start = f"{re.escape(program)} (?!:)"
    other_options = rf"(?: (?! {start} ) [^\n|;&] | (?<=\\)\n ){{0,300}}?"
    pattern = f"(?x) {start} {other_options} [ ] {option} {ARGUMENT}"
    return Shape((program,), pattern, _is_password)


SHAPES = [
    Shape(("private key",), PRIVATE_KEY),
    *map(_provider, PROVIDER_PREFIXES.split()),
    Shape(("akia", "asia"), AWS_KEY_ID),
    Shape(("akia",), AWS_SECRET_AFTER_ID),
    Shape(("eyj",), JSON_WEB_TOKEN),
    Shape((":aa",), TELEGRAM_BOT_TOKEN),
    Shape(("hooks.slack.com", "/api/webhooks/"), WEBHOOK, _is_real),
    Shape(("://",), URL_PASSWORD, _is_password),
    Shape(("://",), TOKEN_AS_USER_IN_URL, values.looks_generated),
    Shape(("code=",), OAUTH_CODE, values.looks_generated),
    _option("curl", r"""(?: -u | --user ) [ =]? ["']? [^\s:]{0,100} :"""),
    _option("mysql", r"-p (?! \d+:\d | ort\b | assword\b )"),
    _option("sshpass", r"(?<= sshpass[ ] ) -p [ ]?"),
    _option("redis-cli", r"-a [ ]"),
    _option("login", WITH_USER),
    _option("mongo", WITH_USER),
    _option("twine", WITH_USER),
    _option("htpasswd", r"(?: -\w?(?:nb|bn)\w? | -\w?b\w{0,2} [ ] \S{1,200} ) [ ] \S{1,100} [ ]"),
    Shape(("vault login",), VAULT_LOGIN, values.looks_generated),
    _option("openssl", r"(?: pass: | -[kK][ ] )"),
    _option("sqlcmd", r"-P [ ]?"),
    _option("7z ", r"(?<= [ ][aex][ ] ) -p"),
    _option("secret set", r"(?: -b | --body ) [ =]"),
    Shape(("zip -",), ZIP_PASSWORD, _is_password),
    Shape(("--password-stdin", "--with-token", "sudo -"), PIPED_PASSWORD, _is_password),
    Shape(("@tcp(", "@unix("), DRIVER_PASSWORD, _is_password),
    Shape(("auth",), ACCOUNT_IN_CODE, _is_password),
    Shape(("login", "log in", "sign in", "cred"), ACCOUNT, _is_password_in_sentence),
    Shape((" is the ", " is my ", " as the ", " as my "), PASSWORD_FIRST, _is_password_in_sentence),
]
HINTS = {hint for shape in SHAPES for hint in shape.hints}
VARIABLE = r"""=(?<=[A-Z][A-Z\d]=)["']?(?!/?[a-z]{3,}/)([\w+/-]{16,}=*)(?![^\s"';&])"""
PUBLIC = r"(?:PUBLIC|PUBLISHABLE|CACHE)\w*$"
COOKIE_HEADER = r"""cookie["']?: ?([^\n]+)"""
COOKIE_VALUE = r"=([\w%+/.:=-]{16,})"


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the span of each secret that its form gives away. `lowered` is `text` in lower case."""
    for shape in _hinted_shapes(lowered):
        for match in re.finditer(shape.pattern, text, re.ASCII):
            if shape.confirms(match["secret"]):
                yield match.span("secret")
    if "cookie" in lowered:
        yield from _cookies(text, lowered)
    yield from _variables(text)


def _hinted_shapes(lowered: str) -> list[Shape]:
    hints = {hint for hint in HINTS if hint in lowered}
    if not hints:
        return []
    return [shape for shape in SHAPES if not hints.isdisjoint(shape.hints)]


def _variables(text: str) -> Iterator[Span]:
    """Yield the random values of environment variables with any name, as in `export STRIPE=…`."""
    for match in re.finditer(VARIABLE, text, re.ASCII):
        name = text[max(match.start() - names.LOOK_BACK, 0) : match.start()]
        is_public = names.ends_in_label(name + "=") or re.search(PUBLIC, name)
        if values.is_surely_random(match[1]) and not is_public:
            yield match.span(1)


def _cookies(text: str, lowered: str) -> Iterator[Span]:
    """Yield the random values of cookies. Any of them may be the session's, whatever its name."""
    for header in re.finditer(COOKIE_HEADER, lowered):
        start, end = header.span(1)
        for cookie in re.compile(COOKIE_VALUE).finditer(text, start, end):
            if values.looks_generated(cookie[1]):
                yield cookie.span(1)
