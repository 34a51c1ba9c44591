"""Folders that are renamed, renumbered or made again teach nothing by it."""

import pytest

from tests.scenarios.harness import HOLD_ALL_SPAM
from tests.scenarios.letters import ham, spam

HELD = [spam(number) for number in range(100, 104)]


def trash_half(home):
    for raw in HELD[2:]:
        home.move(raw, "Review", "Trash")


def use_the_name_once(home):
    home.client.create("Maybe")
    home.run()
    home.client.delete("Maybe")


def refuse_one(home):
    home.user.unsendable.add(HELD[0])


@pytest.mark.parametrize("before", [trash_half, use_the_name_once, refuse_one])
def test_renaming_the_review_folder_rescues_nothing(home, before):
    home.configure(thresholds=HOLD_ALL_SPAM)
    home.client.deliver_all("INBOX", HELD)
    home.run()
    before(home)
    home.run()
    home.client.rename("Review", "Maybe")
    home.run()
    home.user.unsendable.clear()
    home.run()
    assert [(home.where(raw), home.label(raw)) for raw in HELD[:2]] == [(["Maybe"], None)] * 2


def test_a_role_does_not_outlive_its_folder(home):
    home.client.rename("Junk", "Old")
    home.client.create("Junk")
    home.run()
    home.client.delete("Old")
    home.sorted(ham(100))
    home.client.create("Old")
    home.move(ham(100), "INBOX", "Old")
    home.run()
    assert home.label(ham(100)) == ("ham", "presumed")


@pytest.mark.parametrize("change", [["rename", "Archive", "Kept"], ["renumber", "Archive"]])
def test_a_copy_that_was_left_behind_stays_so(home, change):
    raw = home.deliver(spam(100))
    home.client.copy("INBOX", home.uids(raw, "INBOX"), "Archive")
    home.run()
    getattr(home.client, change[0])(*change[1:])
    home.run()
    home.client.expunge("Junk", home.uids(raw, "Junk"))
    home.run()
    assert home.label(raw) is None
