"""The whole loop, on each real server."""

import pytest

from mailsift.config.settings import FolderSettings
from tests.scenarios.harness import DELETED, HOLD_ALL_SPAM, SEEN, Home
from tests.scenarios.letters import ham, odd, spam
from tests.servers.client import MOVE_STYLES
from tests.servers.cyrus import Cyrus
from tests.servers.dovecot import Dovecot


def contents(home):
    return sorted((m.raw, m.flags, m.date) for mail in home.client.snapshot().values() for m in mail)


def test_it_sorts_new_mail_and_changes_nothing_else(real_home):
    home = real_home.stock()
    old = home.deliver(spam(100))
    home.run()
    good, bad = home.deliver(ham(101)), home.deliver(spam(101))
    doomed = home.deliver(ham(102), flags=[DELETED])
    before = contents(home)
    home.run()
    assert [home.where(raw) for raw in (old, good, bad)] == [["INBOX"], ["INBOX"], ["Junk"]]
    assert contents(home) == before
    assert doomed in [message.raw for message in home.client.messages("INBOX", deleted=True)]
    assert home.run().moved == []
    assert home.label(bad) is None


def test_a_rescue_is_final_in_every_style_and_decides_the_next_near_copy(real_home):
    home = real_home.trained()
    assert [home.sorted(spam(number)) for number in (100, 101, 102)] == [["Junk"]] * 3
    for number, style in enumerate(MOVE_STYLES, start=100):
        raw = spam(number)
        home.move(raw, "Junk", "INBOX", style)
        assert home.sorted(spam(number + 100, text_of=number)) == ["INBOX"]
        home.run(backlog=True)
        assert home.where(raw) == ["INBOX"]
        assert home.label(raw) == ("ham", "firm")


def test_junking_teaches_in_every_style_and_decides_the_next_near_copy(real_home):
    home = real_home.trained()
    assert [home.sorted(ham(number)) for number in (100, 101, 102)] == [["INBOX"]] * 3
    for number, style in enumerate(MOVE_STYLES, start=100):
        raw = ham(number)
        home.move(raw, "INBOX", "Junk", style)
        assert home.sorted(ham(number + 100, text_of=number)) in (["Junk"], ["Review"])
        assert home.label(raw) == ("spam", "firm")


def test_it_holds_doubtful_mail_and_releases_it_after_a_rescue(real_home):
    home = real_home.trained()
    home.configure(thresholds=HOLD_ALL_SPAM)
    first, alike, read = (home.deliver(spam(number, text_of=100)) for number in (100, 101, 102))
    home.run()
    assert [home.where(raw) for raw in (first, alike, read)] == [["Review"]] * 3
    assert home.health().held == 3
    home.flag(read, "Review", SEEN)
    home.move(first, "Review", "INBOX")
    home.run()
    home.run()
    assert [home.where(raw) for raw in (first, alike, read)] == [["INBOX"], ["INBOX"], ["Review"]]
    assert home.label(alike) is None


def test_emptying_the_spam_folder_changes_no_verdict(real_home):
    home = real_home.trained()
    home.sorted(spam(100))
    before = home.decide(spam(101), ham(101), odd(1))
    home.client.move("Junk", home.client.uids("Junk"), "Trash")
    home.run()
    home.client.expunge("Trash", home.client.uids("Trash"))
    home.run()
    assert home.decide(spam(101), ham(101), odd(1)) == before


def test_mail_that_the_server_filed_as_spam_is_a_guess_that_the_user_can_overturn(real_home):
    home = real_home.trained()
    raw = ham(100)
    assert home.sorted(raw, "Junk") == ["Junk"]
    assert home.label(raw) == ("spam", "presumed")
    home.move(raw, "Junk", "INBOX")
    home.run()
    assert (home.where(raw), home.label(raw)) == (["INBOX"], ("ham", "firm"))


def test_a_renamed_review_folder_is_followed_and_rescues_nothing(real_home):
    home = real_home.trained()
    home.configure(thresholds=HOLD_ALL_SPAM)
    assert home.sorted(spam(100)) == ["Review"]
    home.client.rename("Review", "Peut-être")
    assert home.sorted(spam(101)) == ["Peut-être"]
    assert "Review" not in home.client.folders()
    assert home.label(spam(100)) is None


@pytest.mark.parametrize(
    ("kind", "options"),
    [(Dovecot, {"prefix": "INBOX.", "separator": ".", "special_use": False}), (Cyrus, {"classic": True})],
    ids=["dovecot", "cyrus"],
)
def test_local_names_under_a_prefix(new_user, tmp_path, kind, options):
    home = Home(new_user(kind, "pässwörd", **options), tmp_path, folders=FolderSettings(spam="Indésirables"))
    home.client.create("Indésirables", "Éléments supprimés", "Gesendet", "Büro/Verträge")
    home.client.deliver_all("Büro/Verträge", [ham(n) for n in range(50)])
    home.client.deliver_all("Indésirables", [spam(n) for n in range(50)])
    trashed, sent = home.deliver(spam(60), "Éléments supprimés"), home.deliver(ham(60), "Gesendet")
    home.run()
    assert home.health().examples == {"ham": 50, "spam": 50}
    assert home.label(trashed) is home.label(sent) is None
    assert home.sorted(spam(100)) == ["Indésirables"]
    home.configure(thresholds=HOLD_ALL_SPAM)
    assert home.sorted(spam(101)) == ["Review"]
