"""Characters as the splitter sees them: plain, folded, and sorted into shapes."""

from typing import NamedTuple, Self

import numpy as np
import regex

from postag_lib.normalization.characters import INVISIBLE

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]&&\p{L}]"
WIDE_STOPS = "。！？｡"


class Role:
    """What a character does in writing. Those up to `DIGIT` make words. NumPy is slow with enums."""

    LOWER = 1
    UPPER = 2
    CASELESS = 3
    UNSPACED = 4
    ACCENT = 5
    DIGIT = 6
    SPACE = 7
    WIDE_STOP = 8
    STOP = 9
    COMMA = 10
    CLOSING_BRACKET = 11
    CLOSING_QUOTE = 12
    QUOTE = 13
    INVISIBLE = 14
    OTHER = 15


_ROLES = regex.compile(
    rf"(?V1)(?P<UNSPACED>{UNSPACED})|(?P<LOWER>\p{{Ll}})|(?P<UPPER>[\p{{Lu}}\p{{Lt}}])|(?P<CASELESS>\p{{L}})"
    rf"|(?P<ACCENT>\p{{M}})|(?P<DIGIT>\p{{N}})|(?P<WIDE_STOP>[{WIDE_STOPS}])|(?P<INVISIBLE>{INVISIBLE})"
    r"|(?P<STOP>[\p{Sentence_Terminal}…])|(?P<COMMA>[,;:،؛，、；：])|(?P<CLOSING_BRACKET>\p{Pe})"
    r"|(?P<CLOSING_QUOTE>\p{Pf})|(?P<QUOTE>[\p{Pi}\"'])|(?P<OTHER>.)"
)
_SAME = {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "‐": "-", "‑": "-"}
# By code point, filled in as characters are met.
_FOLDED, _ROLE = np.zeros(0x110000, np.uint32), np.zeros(0x110000, np.uint8)


class Characters(NamedTuple):
    """A text's code points; the same without case and with every digit 0; and their roles."""

    codes: np.ndarray
    folded: np.ndarray
    roles: np.ndarray

    @classmethod
    def of(cls, text: str) -> Self:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        roles = _ROLE.take(codes)
        if not roles.all():
            for code in set(codes[roles == 0].tolist()):
                _FOLDED[code], _ROLE[code] = _looked_up(chr(code))
            roles = _ROLE.take(codes)
        return cls(codes, _FOLDED.take(codes), roles)

    def shapes(self) -> np.ndarray:
        """Keep each mark, but of letters only whether their script has spaces."""
        letters = np.where((self.roles == Role.UNSPACED) | (self.roles == Role.DIGIT), self.roles, Role.LOWER)
        return np.where(self.roles <= Role.DIGIT, letters, self.folded)


def _looked_up(character: str) -> tuple[int, int]:
    if character.isspace():
        return ord(" "), Role.SPACE
    folded = "0" if character.isdecimal() else _SAME.get(character, character.lower()[0])
    return ord(folded), getattr(Role, _ROLES.match(character).lastgroup)


def folded(text: str) -> str:
    """Drop case, make every digit 0, and straighten quotes. The length stays."""
    return text.translate(_FOLDING)


class _Folding(dict[int, int]):
    def __missing__(self, code: int) -> int:
        return self.setdefault(code, _looked_up(chr(code))[0])


_FOLDING = _Folding()
