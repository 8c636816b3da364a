"""Tables as LaTeX that pdflatex compiles with no package loaded."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

_SYMBOLS = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    # After a line break, these would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
    "\N{NO-BREAK SPACE}": "~",
    "−": "$-$",
    "∞": r"$\infty$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "→": r"$\rightarrow$",
}
_AS_THEY_ARE = set("–—‘’“”…€£¥°±×²³§ßæÆøØœŒłŁı")
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON)([A-Z]+)")
_LAST_LATIN = 0x17E
_WRAP_AFTER = 45


def latex_text(text: object) -> str:
    r"""Text that stays text. A character that pdflatex lacks is written as its code point.

    >>> print(latex_text("50% of α_1"))
    50\% of $\alpha$\_1
    """
    one_line = re.sub(r"[\x00-\x20]+", " ", unicodedata.normalize("NFC", str(text)))
    return "".join(map(_character, one_line))


def latex_table(cells: pd.DataFrame, *, caption: str, label: str, index: bool) -> str:
    """A `table` environment, to be `\\input`."""
    if index:
        cells = cells.reset_index(names=[""] * cells.index.nlevels, allow_duplicates=True)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in cells]
    rows = [header, *cells.to_numpy().tolist()]
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in rows)
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{label}}}",
        # A table wider than the text then spreads into both margins alike.
        r"\makebox[\linewidth]{%",
        rf"\begin{{tabular}}{{{_alignment(widths)}}}",
        *(r"\hline", head, r"\hline", *body, r"\hline"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def latex_document(inputs: Iterable[str]) -> str:
    """A document that shows each of the given files on a page of its own."""
    pages = "".join(f"\\input{{{name}}}\\clearpage\n" for name in inputs)
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{pages}\\end{{document}}\n"


def _alignment(widths: list[int]) -> str:
    """Names to the left and figures to the right. A column of long text wraps."""
    columns = []
    for position, width in enumerate(widths):
        side = "l" if position == 0 else "r"
        columns.append("p{6cm}" if width > _WRAP_AFTER else side)
    return "".join(columns)


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    letter, *marks = list(unicodedata.normalize("NFD", character))
    is_latin = " " <= letter <= "z" and set(marks) <= _ACCENTS and ord(character) <= _LAST_LATIN
    if is_latin or character in _AS_THEY_ARE:
        return character
    if "α" <= character <= "ω" and (greek := _GREEK.fullmatch(unicodedata.name(character))):
        return "$\\" + greek[1].lower().replace("lamda", "lambda") + "$"
    return f"(U+{ord(character):04X})"
