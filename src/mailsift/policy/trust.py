"""Whom the user trusts, and whom their rules allow or block."""

from collections.abc import Iterable
from typing import NamedTuple

from mailsift.config.settings import Rules
from mailsift.policy.authentication import Authenticity, is_within


class Acquaintance(NamedTuple):
    """What the user has done about one sender, and when they last did it."""

    is_own: bool = False
    written_to: float | None = None
    rescued: float | None = None
    junked: float | None = None
    answered: float | None = None  # When the user sent the mail that this one replies to.


class Standing(NamedTuple):
    authenticity: Authenticity = Authenticity.UNKNOWN
    trust: str | None = None  # Why the sender is trusted, if they are.


def standing_of(known: Acquaintance, authenticity: Authenticity) -> Standing:
    grounds = (
        (known.written_to, "you have written to this correspondent"),
        (known.rescued, "you rescued mail from this sender"),
        (known.answered, "it is a reply to your own mail"),
    )
    if known.is_own or authenticity is Authenticity.FAILED:
        return Standing(authenticity)
    valid = (why for since, why in grounds if since is not None and since > (known.junked or -1))
    return Standing(authenticity, next(valid, None))


def closest_entry(sender: str, entries: Iterable[str]) -> str:
    domain = sender.rpartition("@")[2]
    fitting = (e for e in entries if e == sender or (e.startswith("@") and is_within(domain, e[1:])))
    return max(fitting, key=len, default="")


def rule_for(sender: str, rules: Rules) -> tuple[str, str]:
    """The allow entry or else the block entry that applies. The narrower wins, and allow wins a tie."""
    allow, block = closest_entry(sender, rules.allow), closest_entry(sender, rules.block)
    return (allow, "") if len(allow) >= len(block) else ("", block)
