"""The terms of a query, and how often a text has each.

A term is a stem that is looked for as a part of the text, which is far quicker than splitting
megabytes into words. It also finds the words inside an identifier, and in scripts without spaces.
"""

from __future__ import annotations

import re
import unicodedata

MOST_WORDS = 30
MOST_PAIRS = 120  # In a script without spaces, each sign begins a pair.
SHORT = 4  # A stem of so many letters has to begin a word, and a shorter one to be all of it.

WORD = r"[^\s!-/:-@\[-^`{-¿\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+"
PART_OF_IDENTIFIER = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"
# Thai to Khmer, and the scripts of China, Japan and Korea.
UNSPACED = (
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
)
# Accents, and the vowel marks of Hebrew and Arabic, which writers may leave out.
MARKS = re.compile(r"[\u0300-\u036f\u05b0-\u05bc\u0640\u064b-\u065f]")
ARABIC_ARTICLE = r"^(?:[وبفك]?ال|لل)(?=...)"
KOREAN_PARTICLES = "은는이가을를의에도로와과만"
ENDING = re.compile(
    r"""(?x)
    (?<=.{5}) (?: ations? | ly ) $
  | (?<=.{3}) (?: ions? | ings? | ie[sd] | e[sd]? | y | (?<!s)s ) $
    """
)
AFTER_SHORT_STEM = re.compile(
    r"(?:e|[a-z]?(?:ed|ing|ings|er|ers)|e?s|ies|y|ly|ions?|ations?)?(?![a-z])"
)
COMMON_WORDS = """
    a about all an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my of on or our should so that the their them then there these they
    this to us was we were what when where which who why will with would you your s t
"""


def of_query(query: str) -> list[str]:
    """Common words count only if there is no other."""
    return telling(query) or _terms(query, ignored=[])


def telling(query: str) -> list[str]:
    return _terms(query, ignored=COMMON_WORDS.split())


def _terms(query: str, ignored: list[str]) -> list[str]:
    """An identifier counts whole, and by each of its words."""
    words: list[str] = []
    pairs: list[str] = []
    for word in re.findall(WORD, unicodedata.normalize("NFKC", query)):
        for index, run in enumerate(re.split(UNSPACED, word)):
            if index % 2:
                pairs += map(_plain, _pairs(run))
            elif (plain := _plain(run)).isascii():
                words += [plain.strip("_"), *re.findall(PART_OF_IDENTIFIER, plain)]
            else:
                words.append(re.sub(ARABIC_ARTICLE, "", plain))
    stems = [_stem(word.lower()) for word in words if word and word.lower() not in ignored]
    return list(dict.fromkeys(stems))[:MOST_WORDS] + list(dict.fromkeys(pairs))[:MOST_PAIRS]


def _pairs(run: str) -> list[str]:
    """Of neighbouring signs. A Korean noun may be one sign, with a particle after it."""
    if run[-1] in KOREAN_PARTICLES and len(run) == 2:
        return [run[0], run]
    if run[-1] in KOREAN_PARTICLES and len(run) > 2:
        run = run[:-1]
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def _plain(text: str) -> str:
    """One spelling for the variants of a sign. The case stays, as it parts an identifier."""
    if text.isascii():
        return text
    text = MARKS.sub("", unicodedata.normalize("NFKD", text))
    return text.replace("ß", "ss").replace("ı", "i").replace("ς", "σ").replace("Σ", "σ")


def counts(wanted: list[str], text: str) -> list[float]:
    plain = _plain(text)
    lowered = plain.lower()
    return [_count(term, plain, lowered) if term in lowered else 0 for term in wanted]


def _count(term: str, text: str, lowered: str) -> float:
    """One that only ends a word, as in pytest, counts half."""
    if len(term) > SHORT or not term.isascii():
        return lowered.count(term)
    count = 0.0
    at = lowered.find(term)
    while at >= 0:
        after = at + len(term)
        begins_word = not at or not "a" <= lowered[at - 1] <= "z" or text[at].isupper()
        if begins_word and (len(term) == SHORT or AFTER_SHORT_STEM.match(text, after)):
            count += 1
        elif len(term) >= SHORT - 1 and not lowered[after : after + 1].isalpha():
            count += 0.5
        at = lowered.find(term, after)
    return count


def _stem(word: str) -> str:
    if not word.isascii():  # Most languages inflect at the end.
        return word[: max(len(word) - 2, min(len(word) - 1, SHORT + 1), 3)]
    ending = ENDING.search(word)
    if ending is None:
        return word
    stem = word[: ending.start()]
    is_doubled = ending[0].startswith(("ed", "ing")) and re.search(r"([bgmnprt])\1$", stem)
    return stem[:-1] if is_doubled else stem
