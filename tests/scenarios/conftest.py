import pytest

from tests.fakes.mailbox import FakeUser
from tests.scenarios.harness import Home


@pytest.fixture
def home(tmp_path):
    """Trained, on the fake server."""
    return Home(FakeUser(), tmp_path).trained()


@pytest.fixture
def new_home(tmp_path):
    """Before its first run, on the fake server."""
    return Home(FakeUser(), tmp_path)


@pytest.fixture
def real_home(user, tmp_path):
    """Before its first run, on each real server."""
    return Home(user, tmp_path)


@pytest.fixture
def dovecot_home(dovecot_user, tmp_path):
    """Trained."""
    return Home(dovecot_user, tmp_path).trained()
