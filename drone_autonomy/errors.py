"""The one error that users see."""


class InputError(Exception):
    """A mistake that the user can mend. The message is one line and names the cause."""
