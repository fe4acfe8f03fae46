"""What the game refuses. A dealer's mistake is none of these: that is recorded, and flagged."""


class Refused(ValueError):
    """The event cannot be recorded, and nothing has changed. The message is for the person who sent it."""


class JustBust(Refused):
    """`stand` came for a hand that its last card bust: that card may have been meant for the next hand."""


class NotationError(ValueError):
    """A line is not in the round notation."""


class SettingsError(ValueError):
    """A file or a setting cannot be used. The message names the file, the key and what is allowed."""
