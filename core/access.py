"""Who may see the dashboard: only this machine."""

LOOPBACK = ("127.0.0.1", "localhost", "::1")
REFUSAL = (
    "Inkatlas listens only on this machine (127.0.0.1), "
    "since anyone who reaches it can see and delete its data."
)
