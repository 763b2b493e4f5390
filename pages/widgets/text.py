"""Users' text in Streamlit's Markdown."""

import re
import unicodedata


def plain(text: str) -> str:
    """Text that shows as it is written.

    Escapes stop Markdown. Streamlit makes links, emoji and arrows after it has read the escapes,
    which an invisible word joiner behind the mark stops. A right-to-left word would pull the number
    after it to its other side, which an invisible left-to-right mark stops.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    backwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return re.sub(r"\\[:@<>=-]|(?<=www)\\\.", "\u2060\\g<0>\u2060", escaped) + "\u200e" * backwards
