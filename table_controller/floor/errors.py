"""The floor's refusals. Each message names the cause and the next step, and is fit to show."""


class FloorError(ValueError):
    """What was asked cannot be done."""


class NotFound(FloorError):
    """There is no such round, incident, picture or account."""


class Conflict(FloorError):
    """Someone else got there first."""
