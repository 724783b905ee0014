"""What can go wrong with a stored run."""


class RunError(ValueError):
    """No such run or step, a wrong edit, or a store that cannot be used. The command line exits with 2."""


class UnfitEdit(RunError):
    """The graph cannot go on from an edited state, so the fork was taken back."""


def no_such_run(run_id: str) -> RunError:
    return RunError(f"There is no run {run_id!r}. `docjury runs` lists the stored ones.")
