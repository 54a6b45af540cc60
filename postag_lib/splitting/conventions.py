"""How text is cut when no corpus says otherwise, and what is never cut."""

import numpy as np
import regex

from postag_lib.normalization.characters import INVISIBLE
from postag_lib.normalization.text import GRAPHEME
from postag_lib.splitting.characters import UNSPACED, Characters, Role

#: The tag of a character: it goes on with a word, or it starts a token, or a later word of a contraction.
INSIDE, TOKEN, WORD = 0, 1, 2

CLITIC = r"n['’]t|['’](?:s|re|ve|ll|d|m)"
#: English words that are written as one.
FUSED = [("can", "not"), ("gon", "na"), ("got", "ta"), ("wan", "na"), ("gim", "me"), ("lem", "me")]
#: A period that may be an abbreviation's or the sentence's. The words around it decide, later.
FINAL_PERIOD = r"\.(?<=\w\.)(?!\.)(?=[^\w\s]{,5}(?!\S))"

_LETTER = rf"[\w--{UNSPACED}]"
_TOKEN = regex.compile(
    rf"(?V1)(?:[a-zA-Z]++(?= )|{_LETTER}++(?:(?:[\-‐‑'’./&·׳״+=]|(?<=\d)[,:](?=\d)){_LETTER}++)*+"
    r"|\.{2,}|-{2,}|\*{2,}|={2,}|''|``|\p{Katakana}[\p{Katakana}ー\p{M}]*+"
    rf"|{INVISIBLE}++|{GRAPHEME}) *+"
)
_FUSED = "|".join(rf"(?<=\b{first}){second}" for first, second in FUSED)
_SECOND_WORD = regex.compile(rf"(?i)(?=[mnt'’])(?<=[^\W_])(?:{CLITIC}|{_FUSED})\b")

_IN_URL = rf"[\w!#-'*-/:;=?@\\^|~--{UNSPACED}]"
_PATH = (
    rf"(?:{_IN_URL}|(?<=[/=#])\w++|\([^\s()]*+\)|\[[^\s\[\]]*+\])+"
    r"(?<![.,;:!?'*])"  # These close the sentence around the address.
)
_HOST = r"[a-z0-9][a-z0-9\-]{,62}+(?:\.[a-z0-9\-]{1,63}+){,5}"
_URL = rf"(?:[a-z][a-z0-9+]{{1,15}}+://|www\.|mailto:){_PATH}"
_EMAIL = rf"(?<!\w[.+\-]){_LETTER}[{_LETTER}.+\-]{{,63}}+@{_LETTER}[{_LETTER}.\-]{{,250}}{_LETTER}"
_BARE_URL = rf"(?<!\w[.\-]){_HOST}\.(?:[a-z]{{2,3}}(?=/\w){_PATH}|(?:com|org|net|edu|gov)\b)"
_MENTION, _HASHTAG = rf"@{_LETTER}++(?:@{_HOST})?", r"#(?=[\d_]*+\p{L})\w++"
_SMILEY = r"(?:(?<![^\s(])>?[:;=]|(?<=[\p{L}.!?])[:;])['’]?[\-^]?(?:\)+|\(+|[DPpO])"
#: These are faces only when they stand alone.
_LONE_FACE = r"(?<!\S)(?:[:;]-?[/|*\]\[\\3oS]|</?3+|[\^\-oOT>]_+[\^\-oOT<]|\^\^|[8B]-\))"
_WHOLE = regex.compile(
    rf"(?V1)(?<!{_LETTER})(?i:{_URL}|{_EMAIL}|{_BARE_URL}|{_MENTION}|{_HASHTAG})"
    rf"|(?:{_SMILEY}|{_LONE_FACE})(?=[.,!?]*+(?!\S))"
)
_MAY_BE_WHOLE = regex.compile(r"[@#:;=<^_]|\.\w|-\)")
_FINAL_PERIOD = regex.compile(FINAL_PERIOD)


def usual_tags(text: str, characters: Characters) -> tuple[np.ndarray, np.ndarray]:
    """Tag each character as most corpora would, and say which of those tags hold whatever the corpus."""
    tags = np.zeros(len(text) + 1, np.uint8)
    tags[np.cumsum(np.fromiter(map(len, _TOKEN.findall(text)), np.int64))] = TOKEN
    tags[[match.start() for match in _SECOND_WORD.finditer(text)]] = TOKEN
    is_space = characters.roles == Role.SPACE
    is_fixed = np.append(is_space, True) | np.append(True, is_space)
    periods = [match.start() for match in _FINAL_PERIOD.finditer(text)]
    tags[periods], is_fixed[periods] = TOKEN, True

    searched = 0
    while hint := _MAY_BE_WHOLE.search(text, searched):  # Spares most words the long pattern.
        start, searched = text.rfind(" ", 0, hint.start()) + 1, text.index(" ", hint.start())
        for whole in _WHOLE.finditer(text, start, searched):
            tags[whole.start() : whole.end()] = INSIDE
            tags[whole.start()] = tags[whole.end()] = TOKEN
            is_fixed[whole.start() : whole.end() + 1] = True
    return tags[:-1], is_fixed[:-1]
