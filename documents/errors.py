"""What can be wrong with a document. Each message gives the cause and what to do."""


class DocumentError(ValueError):
    """The file, or the part of it that was asked for, cannot be read."""


class PasswordNeeded(DocumentError):
    """The PDF is locked, and its password is missing or wrong."""
