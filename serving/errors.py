"""What can go wrong between a profile and a model's reply."""


class ProfileError(ValueError):
    """The profile, or a setting that changes it, is wrong. The command line exits with 2."""


class ServerError(RuntimeError):
    """A model server failed. The command line exits with 3."""

    status: int | None = None
    """The last HTTP status, or None when the server gave none."""


class ServerUnavailable(ServerError):
    """The server cannot start, or gave no usable reply after retries."""


class ModelUnavailable(ServerError):
    """The model cannot be had. A weaker one is never used in its place."""

    ADVICE = "Use --profile tiny for a small test model, or --base-url URL for a server that is running."


class RequestRefused(ServerError):
    """The server turned the request down, and would do so again."""


class ContextOverflow(ServerError):
    """The prompt has more tokens or images than the server takes. Sending less can help."""
