"""Judges what a value looks like: made by a machine, chosen as a password, code, or a word."""

from __future__ import annotations

import re
from functools import lru_cache

Span = tuple[int, int]  # These are the start and the end of a secret in a text.

MARK = "[redacted]"
SAMPLE = 100  # A value that is longer than this is judged by its start.
remembered = lru_cache(maxsize=1000)  # A pasted log has the same values many times.

# Each letter is given with the letters that often follow it in English and in identifiers.
FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklortuy d:adeilorsuy e:abcdefgilmnopqrstvwxy
    f:aefilortuy g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeosuw k:aeis l:adeilostuy
    m:abeimopsu n:acdefgiknostuvy o:abcdfgiklmnoprstuvw p:aehiloprstuy q:lu r:acdegiklmnorstuvy
    s:acehiklopqstuy t:acehilorstuy u:abcdegilmnprst v:aeio w:aehinors x:aceipt y:elmnpst z:aeio
"""
COMMON_PAIRS = {entry[0] + follower for entry in FOLLOWERS.split() for follower in entry[2:]}
# Letters count as random from these shares of uncommon pairs. camelCase has more than words do.
RANDOM_IN_ONE_CASE = 0.3
RANDOM_IN_MIXED_CASE = 0.5
RANDOM_IN_LONG_MIXED_CASE = 0.38  # An abbreviation weighs less in a long name.
MANY_PAIRS = 28
WORDS_IN_A_NAME = 0.35  # Words make up more than this share of an identifier's characters.

# These words join a sentence, and a passphrase seldom has them.
JOINING_WORDS = """
    a an and are as at be by can cannot do does don't for from has have if in is it must never no
    not of on only or please should that the then this to too was when will with you your
"""
# People use these words to describe a password, and code uses them for its type.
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
# These well-known passwords are plain words, but nobody describes a password with them.
WELL_KNOWN = "swordfish letmein qwerty qwertz azerty changeme changeit iloveyou"
JOINING = set(JOINING_WORDS.split())
ORDINARY = JOINING | set(DESCRIBING_WORDS.split())
# These words may be a command that follows a variable, as in `PGPASSWORD=tulp make test`.
COMMAND_WORDS = """
    make test lint yarn pnpm node deno bash psql curl java rake exec sudo time helm docker compose
    python pytest poetry cargo rails bundle mysql kubectl run build start serve install migrate
    upgrade update deploy apply create list show sync check import export backup restore server
"""
NOT_IN_A_CODE = ORDINARY | set(COMMAND_WORDS.split())
DESCRIBING_ENDINGS = ("ed", "ing", "ly", "al", "able", "ible", "ory", "ive", "less", "tion", "ment")

HASH_OR_UUID = r"(?i)(?:0x)?[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ADDRESS_IN_MEMORY = r"(?:0x|0000)[0-9a-fA-F]{12,16}"
GROUP = r"(?:[A-Za-z0-9]{4,6}|\d{3})"
GROUPS = rf"{GROUP}(?:[ -]{GROUP}){{2,11}}(?![A-Za-z0-9_=/])"
# A passphrase is plain words up to the end of a line. Only three words are doubtful, since they
# may be a value, a command and its argument.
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
# This pattern has only those marks of a regular expression that a random password hardly ever has.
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
# A holder is the name of a constant, a field or a type that holds the secret.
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
    """Tell whether a value has the form of a full commit hash, or of a blockchain account."""
    return bool(re.fullmatch(r"(?:0x)?[0-9a-fA-F]{40}", value))


def _has_mixed_case(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _runs(value: str) -> list[str]:
    """List the runs of letters and digits at the start of a value."""
    return re.findall(r"[A-Za-z0-9]+", value[:SAMPLE])


@remembered
def looks_generated(value: str) -> bool:
    """Tell whether a value is, or holds, a random run of letters and digits, as no name does."""
    runs = _runs(value)
    longest = max(runs, key=len, default="")
    is_too_short = len(longest) < 8 or sum(map(len, runs)) < 12
    is_filler = len(set(longest)) < 3
    if is_too_short or is_filler:
        return False
    is_too_long_for_a_word = len(longest) >= 28 and not _has_mixed_case(longest)
    if is_too_long_for_a_word or is_hash_or_uuid(value):
        return True
    has_random_run = len(longest) >= 16 and (is_hash_or_uuid(longest) or _are_random([longest]))
    return has_random_run or _are_random(runs)


@remembered
def is_surely_random(word: str) -> bool:
    """Tell whether a word is random, by a stricter test than that of `looks_generated`.

    It is for a value that has no name such as `token` beside it.
    """
    if word.startswith(("Test", "test_")):
        return False
    if is_jumble(word):
        return True
    # A shorter run may be part of a version, a UUID or the name of a container.
    long_runs = re.findall(r"[A-Za-z0-9]{16,}", word)
    return any(_is_random_run(run) for run in long_runs)


def _is_random_run(run: str) -> bool:
    is_number = run.isdigit() or is_commit(run) or re.fullmatch(ADDRESS_IN_MEMORY, run)
    is_name = not run.islower() and is_wordy(run)
    return not is_number and not is_name and looks_generated(run)


@remembered
def is_jumble(value: str) -> bool:
    """Tell whether capitals, small letters and digits take turns in a value as in no name."""
    sample = value[:SAMPLE]
    turns = re.findall(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])", sample)
    has_many_turns = len(turns) >= max(len(sample) // 5, 4)
    if not _has_mixed_case(sample) or not has_many_turns or is_wordy(sample):
        return False
    return _are_random([run for run in _runs(sample) if _has_mixed_case(run)])


def is_wordy(value: str) -> bool:
    """Tell whether words make up much of a value, as they do in parseJWTWithES256."""
    letters_in_words = 0
    for word in re.findall(r"[A-Za-z][a-z]{2,}", value):
        pairs = [first + second for first, second in zip(word.lower(), word[1:])]
        uncommon = sum(pair not in COMMON_PAIRS for pair in pairs)
        if uncommon <= len(word) // 5:
            letters_in_words += len(word) - 1  # Short words arise by chance, so they weigh less.
    return letters_in_words > WORDS_IN_A_NAME * len(value)


def _are_random(runs: list[str]) -> bool:
    """Tell whether many of the neighbouring characters in the runs would be uncommon in a word."""
    pairs = 0
    uncommon = 0
    is_any_mixed = False
    for run in runs:
        is_mixed = _has_mixed_case(run)
        is_any_mixed = is_any_mixed or is_mixed
        for index in range(len(run) - 1):
            pair = run[index : index + 2]
            if pair.isdigit():
                continue
            pairs += 1
            # In mixed case, only the first letter of a word is a capital.
            spelling = pair[0].lower() + pair[1] if is_mixed else pair.lower()
            if spelling not in COMMON_PAIRS:
                uncommon += 1
    if not is_any_mixed:
        least_share = RANDOM_IN_ONE_CASE
    elif pairs < MANY_PAIRS:
        least_share = RANDOM_IN_MIXED_CASE
    else:
        least_share = RANDOM_IN_LONG_MIXED_CASE
    return pairs >= 6 and uncommon >= least_share * pairs


def end_of_groups(text: str, start: int) -> int:
    """Return where a value of several words ends, or `start` if no such value begins there.

    It is a passphrase, or a code in groups of one length such as "qzvk wmxr tpld hbnc".
    """
    length = _length_of_passphrase(text, start) or _length_of_grouped_code(text, start)
    return start + length


def _length_of_passphrase(text: str, start: int) -> int:
    match = re.compile(PASSPHRASE).match(text, start)
    if not match or is_sentence(match[0]):
        return 0
    if match["doubtful"]:
        name_starts_line = re.search(r"(?:^|\n)\w+=$", text[max(start - 60, 0) : start])
        later_words = match[0].split()[1:]
        is_command_or_remark = any(word in NOT_IN_A_CODE for word in later_words)
        if not name_starts_line or is_command_or_remark:
            return 0
    return len(match[0])


def _length_of_grouped_code(text: str, start: int) -> int:
    match = re.compile(GROUPS).match(text, start)
    if not match:
        return 0
    words = re.split("[ -]", match[0])
    groups = []
    for word in words:
        if len(word) != len(words[0]) or word in NOT_IN_A_CODE:
            break
        groups.append(word)
    if len(groups) < 3:
        return 0
    # Plain words can be of one length too, so a code has to show two of these three signs.
    is_assigned = text.endswith("=", 0, start)
    is_regular = len(groups) >= 4 or not any(group.isalpha() for group in groups)
    is_random = "".join(groups).isdigit() or _are_random(groups)
    if sum([is_assigned, is_regular, is_random]) < 2:
        return 0
    return len(" ".join(groups))


@remembered
def looks_chosen(value: str) -> bool:
    """Tell whether a value has the digits or signs that people add to a password, as in hunter2."""
    is_next_field = re.match(r"[\w-]+=[\"'{]", value)
    if len(value) < 5 or is_next_field:
        return False
    if re.match(TECHNICAL_TERM, value) or is_reference(value):
        return False
    is_well_known = value.lower().rstrip("!") in WELL_KNOWN.split()
    return is_well_known or bool(re.search(DIGIT_OR_SIGN, value))


@remembered
def is_stand_in(value: str) -> bool:
    """Tell whether a value only marks a secret's place, as $TOKEN, <password> and [a-z]+ do."""
    return bool(re.match(STAND_IN, value) or re.search(REGULAR_EXPRESSION, value))


@remembered
def is_call(value: str) -> bool:
    """Tell whether a value is code that calls or indexes something."""
    return bool(re.match(CALL, value))


@remembered
def is_reference(value: str) -> bool:
    """Tell whether a value is a path, or a name with dots such as config.db.password."""
    return bool(re.match(PATH, value) or re.match(MEMBER, value))


def is_holder(value: str) -> bool:
    """Tell whether a value names the variable, the type or the file that holds the secret."""
    return bool(re.fullmatch(HOLDER, value)) or is_reference(value)


@remembered
def is_ordinary(value: str) -> bool:
    """Tell whether a value describes a password, as `required`, `string` and `argon2id` do."""
    if re.match(TECHNICAL_TERM, value):
        return True
    words = re.split(r"[-/| ]", value.lower().rstrip("!?"))
    is_one_word = " " not in value and "".join(words).isalpha()
    is_adjective = is_one_word and words[-1].endswith(DESCRIBING_ENDINGS)
    return is_adjective or all(word in ORDINARY for word in words)


def is_sentence(value: str) -> bool:
    """Tell whether a text of several words is a label or a message, and not a passphrase."""
    if " " not in value.strip():
        return False
    words = re.findall(r"[\w']+", value.lower())
    has_word_of_a_sentence = any(word in JOINING or "password" in word for word in words)
    return value[0].isupper() or has_word_of_a_sentence
