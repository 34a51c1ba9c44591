"""mailsift keeps IMAP inboxes clean."""

__version__ = "0.1.0"
