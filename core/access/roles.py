"""What a visitor may do."""

from enum import StrEnum


class Role(StrEnum):
    OWNER = "owner"  # at the machine itself: the command line, or a dashboard that is not shared
    EDIT = "edit"
    COLLECT = "collect"
    VIEW = "view"
    NOBODY = "nobody"

    @property
    def may_read(self) -> bool:
        return self.may_edit or self is Role.VIEW

    @property
    def may_collect(self) -> bool:
        return self.may_edit or self is Role.COLLECT

    @property
    def may_edit(self) -> bool:
        return self in (Role.OWNER, Role.EDIT)

    @property
    def refusal(self) -> str:
        if self is Role.NOBODY:
            return "Your link no longer works. Ask for a new one."
        allowed = "looking" if self is Role.VIEW else "writing samples"
        return f"Your link is for {allowed} only, and this needs the edit link."


LINKED = {
    Role.VIEW: "See everything, real names of writers and files included, and change nothing",
    Role.COLLECT: "Draw and submit samples, and see nobody else's",
    Role.EDIT: "Do everything, deleting included",
}
