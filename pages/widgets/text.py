"""Users' text in Streamlit's Markdown."""

import re


def plain(text: str) -> str:
    """Text that shows as it is written.

    Escapes stop Markdown. Streamlit makes links, emoji and arrows after it has read the escapes,
    which an invisible word joiner behind the mark stops.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"\\[:@<>=-]|(?<=www)\\\.", "\u2060\\g<0>\u2060", escaped)
