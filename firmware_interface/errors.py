"""The one error that the drivers raise. Trouble on the wire is an event, never an exception."""


class ShoeSetupError(ValueError):
    """A format, port or card table that cannot work. The message names the cause and the next step."""
