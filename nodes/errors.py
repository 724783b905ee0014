"""What the nodes raise."""


class InputError(ValueError):
    """The question, an upload or a setting is wrong. The command line exits with 2."""


class Halt(Exception):
    """An agent cannot go on. The run ends as `needs_review`, with this reason and its best answer."""


class BudgetSpent(Halt):
    """The question has used its calls or its seconds."""


class UnusableReply(Halt):
    """A reply was cut off, empty, looping or not in the form asked for, and so was its retry."""
