"""The errors that reach a person as one message, with no traceback."""


class Problem(Exception):
    """A command cannot do its job. The message names the cause and the fix."""


class Ungradable(Exception):
    """One submission cannot be marked. It is flagged with this cause and the batch goes on."""
