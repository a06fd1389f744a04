"""What a value looks like: made by a machine, chosen as a password, code, or a plain word."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile

MARK = "[redacted]"
remembered = lru_cache(maxsize=1000)  # A pasted log has the same values many times.

# Each letter, with the letters that often follow it in English and in identifiers.
FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklortuy d:adeilorsuy e:abcdefgilmnopqrstvwxy
    f:aefilortuy g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeosuw k:aeis l:adeilostuy
    m:abeimopsu n:acdefgiknostuvy o:abcdfgiklmnoprstuvw p:aehiloprstuy q:lu r:acdegiklmnorstuvy
    s:acehiklopqstuy t:acehilorstuy u:abcdegilmnprst v:aeio w:aehinors x:aceipt y:elmnpst z:aeio
"""
COMMON_PAIRS = {row[0] + follower for row in FOLLOWERS.split() for follower in row[2:]}
# The share of uncommon pairs from which letters count as random. camelCase has more than words do.
RANDOM_IN_ONE_CASE = 0.3
RANDOM_IN_MIXED_CASE = 0.5
RANDOM_IN_LONG_MIXED_CASE = 0.38  # An abbreviation weighs less in a long name.
MANY_PAIRS = 28
WORDS_IN_A_NAME = 0.35  # The least share of its characters.

# Words that join a sentence, and that a passphrase seldom has.
JOINING_WORDS = """
    a an and are as at be by can cannot do does don't for from has have if in is it must never no
    not of on only or please should that the then this to too was when will with you your
"""
# What people say of a password, and the types that code gives to one.
DESCRIBING_WORDS = """
    above absent again always any anything argument ask auto below blank bool boolean broken bytes
    char chosen correct default different ditto done empty env environment error expires false field
    flag forbidden forgotten good hash hidden incorrect input insecure instead int integer invalid
    keep keychain keyring known later long manager masked maybe minimum new nil none nothing null
    number object off okay old option parameter pass passwd password plain plaintext present private
    prompt random redact remove reset rotate safe same secret secure separate set short skip stdin
    str string strong tbd text todo token true unique unknown unset valid value varchar varies vault
    weak whatever wrong yes bcrypt scrypt argon bitwarden lastpass keepass required optional missing
    latest options current hashed entered digest creds cwd
"""
# Well-known passwords that are plain words, and that nobody says of a password.
WELL_KNOWN = "swordfish letmein qwerty qwertz azerty changeme changeit iloveyou"
JOINING = set(JOINING_WORDS.split())
ORDINARY = JOINING | set(DESCRIBING_WORDS.split())
# After a variable, a command may follow.
COMMAND_WORDS = """
    make test lint yarn pnpm node deno bash psql curl java rake exec sudo time helm docker compose
    python pytest poetry cargo rails bundle mysql kubectl run build start serve install migrate
    upgrade update deploy apply create list show sync check import export backup restore server
"""
NO_GROUPS = ORDINARY | set(COMMAND_WORDS.split())
DESCRIBING_ENDINGS = ("ed", "ing", "ly", "al", "able", "ible", "ory", "ive", "less", "tion", "ment")

HASH_OR_UUID = r"(?i)(?:0x)?[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ADDRESS_IN_MEMORY = r"(?:0x|0000)[0-9a-fA-F]{12,16}"
GROUP = r"(?:[A-Za-z0-9]{4,6}|\d{3})"
GROUPS = rf"{GROUP}(?:[ -]{GROUP}){{2,11}}(?![A-Za-z0-9_=/])"
# Plain words to the end of a line. Three may be a value, a command and its argument.
PASSPHRASE = r"""(?xm)
    (?: (?<= (?i:phrase)= ) [a-z]{2,12} (?: [ ][a-z]{2,12} ){2,11}
      | (?<= PASS= | WORD= ) (?P<doubtful> [a-z]{3,12} (?: [ ][a-z]{4,12} ){2} )
        (?: (?: [ ][a-z]{4,12} ){1,9} | (?= \r?\n [A-Z_]{1,40} = \S{0,200} \r?$ ) )  # In a .env.
    ) (?= \r?$ )
"""
DIGIT_OR_SIGN = r"\d|\w[!@#$%^&*]+\w|\w[@#$%^&]$"
STAND_IN = r"""(?x)
      \$ (?: [{(] | env: | [A-Z_][A-Z0-9_]* $ | [a-z_][A-Za-z_]* (?: $ | -> | \[ ) | \d $ )
    | [#%]? \{ (?: \{ | [\w.\[\]'" !:]* (?: \} | $ ) )   # A template's field.
    | % (?: \w+ % $ | \( \w+ \) | [a-z] \b ) | <%
    | [<\[] [A-Za-z][A-Za-z _-]* [>\]]? $           # <your password>
    | &lt; | &\#x3C;                                # The same in HTML.
    | [:@!] [A-Za-z_]+ $                            # A parameter of SQL, or a tag of YAML.
    | (?i: your | insert | replace | enter ) [_ -]
    | .* (?i: 密[码碼钥] | パスワード | 비밀번호 | пароль | المرور | पासवर्ड | รหัสผ่าน ) (?!\d)
    | \D* \b (?i: passwort | kennwort | wachtwoord | mot[ ]de[ ]passe | contraseña | senha | hasło
          | heslo | geslo | lozinka | jelszó | parol[aă] | [şŞ]ifre | lösenord | passord | salasana
          | adgangskode | contrasenya | kata[ ]sandi | mật[ ]khẩu | κωδικός | סיסמה ) \b [^\d@#$]* $
    | .* (?: [你您]的 | [请請] | ここに | ください | 입력 )     # "Your", "please", "enter".
    | .* (?: [長长][度さ] | 至少 | 最[低小大少長长] | 文字 | 字符 | 최[소대] )  # A rule of length.
    | [\WxX_]* $ | .* \[redacted                    # Masked or empty.
    | .* (?: \.\.\. | … | \*\*\* | xxxx | XXXX )    # Shortened.
    | [\w.]* [A-Z\d] P (?: rivate | ublic ) Key     # A type in code.
    | [a-z][a-z0-9+]{1,15} ://                      # The address of a secret or a package.
    | (?: arn | vault | file | link | npm | jsr | github | workspace | catalog ) :
"""
# Only what a password of random signs hardly ever has.
REGULAR_EXPRESSION = r"""(?x)
      \\ [dwsSDW] (?: [+*] (?!\w) | \{\d ) | \\p\{ | \[\[: | \(\? (?: : | [=!]\. | P?<\w+> | i\) )
    | \[ [^\]]{0,20} (?: a-[zf] | A-[ZF] | 0-9 ) | [\]).] \{ \d+ (?: , | \} | $ )
    | \( \.[*+] \?? \) | \] [*+] \?? \) | \[\^ [^\]]{1,9} \] [*+] | \\[.s] .* \\[.sdw]
    | ^ \(? (?: \^ [.\[(\\] | \[\^ | \.[*+] | \\[KAbdws1-9] | \[ [^\]]+ \] [*+] )
    | ^ (?: ~r | qr | m )? / .* [\\^$|*?\[({] .* / [gimsuxy]* $     # Between slashes.
"""
# Digits alone are not among these, as they may be a PIN.
VERSION_OR_NUMBER = r"""(?x)
      (?: (?: [~^<>=] [=>]? | != ) [ ]? v?\d+ (?!@)
        | [\[(v]? (?: \d: )? \d{1,4} (?= \.[\dx*] | [ ]\|\| ) )
      (?: \. (?: \d+ | [x*] ) )* (?: (?: a | b | rc ) \d+ )?
      (?: [-+.~=,|@ ()\]] (?! .* \w{16} ) [\w .,|<>=~^*+@()\[\]-]* )?  # A tag, or more of a range.
    | dev-(?: main | master ) | [\w-]+ / [\w.-]+ \# (?: v?\d[\d.]* | main | master )
    | next | alpha | beta | canary | nightly | stable | lts | edge | preview | insiders | legacy
    | [-+~$€£]? \d [\d,_]* \. \d+ (?: [eE][-+]?\d+ )? (?: % | [a-zµA-Z]{1,2} )? (?: /\w+ )?
    | [-+~$€£] \d [\d,_]{0,8} | \d+ (?: [eE][-+]\d+ | [%f] ) | \de\d\d? | 0[xob] 0* [\da-fA-F_]{1,8}
    | (?: 0x [\da-fA-F_]{1,19} | \d[\d_]* ) (?: [uU]?(?:LL?|ll?) | [uU] | [ui](?:8|16|32|64|size) )
    | \d+ (?: (?: \*\*? | << ) \d+ )+ | \#[\da-fA-F]{6}          # A product, or a colour.
"""
CALL = r"""(?x)
    [(\[{&*!]* (?: [a-z_]\w* | [A-Z]+[a-z]{2}\w* | [A-Z_]+\d? ) (?: \?? \.\w+ )*
    (?: [(\[<] | :: | -> | !\( )
    [^@#%^~]* $
"""
PATH = r"(?:~|\.{0,2}|[A-Z]:)[/\\][\w./\\-]*$|[\w./-]+\.[a-z]{1,5}(?::\d+)*$"
MEMBER = r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$"
# The name of a constant, a field or a type that holds the secret.
HOLDER = r"""(?x)
      [A-Z]+ (?: _[A-Z]+ )+ | [a-z_]* _ (?: password | passwd | secret | pw | key | token )
    | password_\w+ | [A-Za-z]+ (?: Password | Secret | Str | String | Bytes | Field | Type | Input )
"""
TECHNICAL_TERM = r"""(?xi)
    (?: (?: argon | pbkdf | sha | md | aes | rsa | hmac | blake | chacha | base | utf | latin
          | oauth | ed | ecdsa | [hrep]s | x | pkcs | tls | ipv | u?int | float | rfc | iso | cve
          | v | min | max | n?varchar | bytes )
        [-_=:]? \d [\d.]* (?: id | [bdis] | url | mb4 )?
      | \d+ (?: [-.] \d+ )* \+? -?                  # A quantity.
        (?: [smhdk] | ms | min | mins | minutes? | hours? | days? | chars? | characters? | bits?
          | bytes? | digits? | fa | password )
      | \d{1,3} (?: [-.] \d{1,3} )* \+? | \d{4}-\d\d-\d\d (?: T[\d:.]+Z? )?
      | (?-i: [A-Z]{2,10} - \d{1,5} ) | \# \d+      # A ticket.
      | [a-z]+ (?: -[a-z]+ )+ -v\d+                 # The name of a resource.
      | scram | auth0 | i18n | a11y | e2e | k8s
    ) (?: [-/_+|,] [\w-]+ )* $
"""


def is_hash_or_uuid(value: str) -> bool:
    return bool(re.fullmatch(HASH_OR_UUID, value))


def is_commit(value: str) -> bool:
    """Whether it has the form of a full commit hash, or of an account in a blockchain."""
    return bool(re.fullmatch(r"(?:0x)?[0-9a-fA-F]{40}", value))


@remembered
def looks_generated(value: str) -> bool:
    """Whether it is, or holds, a random run of letters and digits. Words and names are not."""
    runs = re.findall(r"[A-Za-z0-9]+", value[:100])
    longest = max(runs, key=len, default="")
    if len(longest) < 8 or sum(map(len, runs)) < 12 or len(set(longest)) < 3:
        return False
    is_too_long_for_a_word = len(longest) >= 28 and longest in (longest.lower(), longest.upper())
    if is_too_long_for_a_word or is_hash_or_uuid(value):
        return True
    has_random_run = len(longest) >= 16 and (is_hash_or_uuid(longest) or _are_random([longest]))
    return has_random_run or _are_random(runs)


@remembered
def is_surely_random(word: str) -> bool:
    """A stricter test than looks_generated, for a value that no name speaks for."""
    if word.startswith(("Test", "test_")):
        return False
    if is_jumble(word):
        return True
    # A shorter run may be part of a version, a UUID or the name of a container.
    return any(map(_is_random_run, re.findall(r"[A-Za-z0-9]{16,}", word)))


def _is_random_run(run: str) -> bool:
    is_number = run.isdigit() or is_commit(run) or re.fullmatch(ADDRESS_IN_MEMORY, run)
    is_name = not run.islower() and is_wordy(run)
    return not is_number and not is_name and looks_generated(run)


@remembered
def is_jumble(value: str) -> bool:
    """Whether capitals, small letters and digits take turns in it as they do in no name."""
    sample = value[:100]
    turns = len(re.findall(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])", sample))
    has_both_cases = sample not in (sample.lower(), sample.upper())
    if not has_both_cases or turns < max(len(sample) // 5, 4) or is_wordy(sample):
        return False
    runs = re.findall(r"[A-Za-z0-9]+", sample)
    return _are_random([run for run in runs if run not in (run.lower(), run.upper())])


def is_wordy(value: str) -> bool:
    """Whether words make up much of it, as in parseJWTWithES256."""
    in_words = 0
    for word in re.findall(r"[A-Za-z][a-z]{2,}", value):
        uncommon = sum(a + b not in COMMON_PAIRS for a, b in zip(word.lower(), word[1:]))
        if uncommon <= len(word) // 5:
            in_words += len(word) - 1  # Short words arise by chance.
    return in_words > WORDS_IN_A_NAME * len(value)


def _are_random(runs: list[str]) -> bool:
    """Goes by how many pairs of neighbours would be uncommon in a word."""
    pairs = 0
    uncommon = 0
    has_mixed_case = False
    for run in runs:
        is_mixed = run not in (run.lower(), run.upper())
        has_mixed_case = has_mixed_case or is_mixed
        for index in range(len(run) - 1):
            pair = run[index : index + 2]
            # In mixed case, only the first letter of a word is a capital.
            spelling = pair[0].lower() + pair[1] if is_mixed else pair.lower()
            if not pair.isdigit():
                pairs += 1
                uncommon += spelling not in COMMON_PAIRS
    share = RANDOM_IN_ONE_CASE
    if has_mixed_case:
        share = RANDOM_IN_MIXED_CASE if pairs < MANY_PAIRS else RANDOM_IN_LONG_MIXED_CASE
    return pairs >= 6 and uncommon >= share * pairs


def end_of_groups(text: str, start: int) -> int:
    """Where a value such as "qzvk wmxr tpld hbnc" ends, or `start` if there is none."""
    phrase = re.compile(PASSPHRASE).match(text, start)
    if phrase and not is_sentence(phrase[0]):
        starts_line = re.search(r"(?:^|\n)\w+=$", text[max(start - 60, 0) : start])
        is_command_or_remark = not NO_GROUPS.isdisjoint(phrase[0].split()[1:])
        if not phrase["doubtful"] or (starts_line and not is_command_or_remark):
            return phrase.end()
    found = re.compile(GROUPS).match(text, start)
    if not found:
        return start
    words = re.split("[ -]", found[0])
    size = len(words[0])
    groups = list(takewhile(lambda word: len(word) == size and word not in NO_GROUPS, words))
    # Words can be of one length too, so it takes two of these three signs.
    follows_sign = text.endswith("=", 0, start)
    is_regular = len(groups) >= 4 or not any(map(str.isalpha, groups))
    is_random = "".join(groups).isdigit() or _are_random(groups)
    if len(groups) < 3 or follows_sign + is_regular + is_random < 2:
        return start
    return start + len(" ".join(groups))


@remembered
def looks_chosen(value: str) -> bool:
    """Whether it has the digits or signs that people add to a password, as in hunter2."""
    is_next_field = re.match(r"[\w-]+=[\"'{]", value)
    if len(value) < 5 or is_next_field or re.match(TECHNICAL_TERM, value) or is_reference(value):
        return False
    return value.lower().rstrip("!") in WELL_KNOWN.split() or bool(re.search(DIGIT_OR_SIGN, value))


@remembered
def is_stand_in(value: str) -> bool:
    """Whether it only marks the place of a secret, as $TOKEN, <password> and [a-z]+ do."""
    return bool(re.match(STAND_IN, value) or re.search(REGULAR_EXPRESSION, value))


@remembered
def is_call(value: str) -> bool:
    """Whether it is code that calls or indexes something."""
    return bool(re.match(CALL, value))


@remembered
def is_reference(value: str) -> bool:
    """Whether it is a path, or a name with dots such as config.db.password."""
    return bool(re.match(PATH, value) or re.match(MEMBER, value))


def is_holder(value: str) -> bool:
    """Whether it names the variable, the type or the file that holds the secret."""
    return bool(re.fullmatch(HOLDER, value)) or is_reference(value)


@remembered
def is_ordinary(value: str) -> bool:
    """Whether it describes a password, as `required`, `string` and `argon2id` do."""
    if re.match(TECHNICAL_TERM, value):
        return True
    words = re.split(r"[-/| ]", value.lower().rstrip("!?"))
    is_adjective = words[-1].endswith(DESCRIBING_ENDINGS) and "".join(words).isalpha()
    return (is_adjective and " " not in value) or all(word in ORDINARY for word in words)


def is_sentence(value: str) -> bool:
    """Whether a quoted text is a label or a message, and not a passphrase."""
    words = re.findall(r"[\w']+", value.lower())
    has_telling_word = any(word in JOINING or "password" in word for word in words)
    return " " in value.strip() and (value[0].isupper() or has_telling_word)
