"""The machine's failures in words that say what to do, whichever library reports them."""

import errno
import os

_FULL = "The disk is full. Free some space, then try again. What was saved before is safe."
_READ_ONLY = (
    "Inkatlas is not allowed to write there. Change the permissions, or use a copy in a folder of "
    "your own."
)
_MEMORY = "There is not enough memory for this. Close other programs or give less ink."
# DuckDB, Arrow and torch give the system's reason only as a part of their own message.
_SIGNS = {
    _FULL: (
        *map(os.strerror, (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)),
        "not enough space on the disk",
    ),
    _MEMORY: (
        os.strerror(errno.ENOMEM),
        "Out of Memory Error",
        "can't allocate memory",
        "bad_alloc",
        "can't start new thread",
        "failed to map segment",
    ),
}
_REFUSALS = (*map(os.strerror, (errno.EACCES, errno.EROFS)), "Access is denied")


def advice(error: BaseException, writing: bool = False) -> str | None:
    """None unless the disk or the memory ran out or, when `writing`, that was refused."""
    if isinstance(error, MemoryError):
        return _MEMORY
    signs = _SIGNS | {_READ_ONLY: _REFUSALS * writing}
    return next((words for words in signs if any(s in str(error) for s in signs[words])), None)
