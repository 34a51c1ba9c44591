"""A slip of the mouse teaches nothing until the user confirms it."""

import pytest

from tests.scenarios.harness import SEEN
from tests.scenarios.letters import ham, odd, spam

PROBES = (ham(900), ham(901, text_of=0), spam(900), odd(900))


def slip(home, piece):
    while uids := home.client.uids("Archive")[:piece]:
        home.client.move("Archive", uids, "Junk")
        home.run()


@pytest.mark.parametrize("piece", [150, 40])
def test_dragging_a_slip_back_leaves_the_model_as_it_was(new_home, piece):
    home = new_home.trained(count=150)
    before = home.decide(*PROBES)
    slip(home, piece)
    health = home.health()
    assert (health.braked, health.examples) == (150, {"ham": 150, "spam": 150})
    assert "mailsift confirm" in health.problems[0]
    assert home.decide(*PROBES) == before
    home.pass_days(20)
    home.run()
    home.client.move("Junk", home.client.uids("Junk")[150:], "Archive")
    home.run()
    assert (home.health().braked, home.label(ham(0))) == (0, ("ham", "presumed"))
    assert home.decide(*PROBES) == before


@pytest.mark.parametrize("piece", [150, 40])
def test_a_confirmed_slip_is_learned(new_home, piece):
    home = new_home.trained(count=150)
    slip(home, piece)
    with home.state() as state:
        state.queue.release_brake()
    home.run()
    assert (home.health().braked, home.health().examples) == (0, {"ham": 0, "spam": 300})


def test_a_flood_of_spam_never_trips_it(home):
    home.client.deliver_all("Junk", [spam(n) for n in range(100, 300)])
    home.client.deliver_all("INBOX", [spam(n) for n in range(300, 500)], [SEEN], home.date(9))
    home.client.deliver_all("INBOX", [odd(n) for n in range(200)], date=home.date(9))
    home.run()
    home.client.flag("INBOX", home.client.uids("INBOX"), SEEN)
    home.client.move("INBOX", home.client.uids("INBOX"), "Junk")
    home.run()
    assert (home.health().braked, home.health().examples["spam"]) == (0, 650)


def test_dragging_a_whole_folder_into_junk_and_out_again(new_home):
    home = new_home.trained(count=150)
    before = home.decide(*PROBES)
    home.client.rename("Archive", "Junk/Archive")
    home.run()
    assert home.health().braked == 150
    home.client.rename("Junk/Archive", "Archive")
    home.run()
    assert (home.health().braked, home.decide(*PROBES)) == (0, before)
    home.sorted(ham(500), "Archive")
    assert home.label(ham(500)) == ("ham", "presumed")
