"""A form for any settings."""

from typing import Any, TypeVar

import numpy as np
import streamlit as st

from core.settings import Settings

_Kind = TypeVar("_Kind", bound=Settings)


def settings_form(kind: type[_Kind]) -> _Kind:
    values: dict[str, Any] = {}
    defaults = kind()
    for name, option in kind.options().items():
        if option.choices:
            values[name] = st.segmented_control(
                option.title,
                list(option.choices),
                format_func=option.choices.__getitem__,
                default=getattr(defaults, name),
                required=True,
                help=option.help,
            )
    with st.expander("Settings"), st.container(horizontal=True):
        for name, option in kind.options().items():
            if option.choices:
                continue
            default = getattr(defaults, name)
            number = type(default)
            values[name] = st.number_input(
                option.title,
                number(option.low),
                number(option.high),
                default,
                step=1 if number is int else 10 ** np.floor(np.log10(default / 2)),
                format="%d" if number is int else "%g",
                help=option.help,
                key=f"{kind.method}_{name}",
                width=190,
                persist_state="session",
            )
    return kind(**values)
