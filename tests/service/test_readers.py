import pytest

from mailsift.mailbox import Download
from mailsift.service import readers
from tests.scenarios.letters import ham

BATCHES = [(n, [Download(uid, ham(uid), ham(uid)) for uid in range(10 * n, 10 * n + 10)]) for n in range(7)]


@pytest.mark.parametrize("python", [None, "/bin/false", "/nowhere"], ids=["working", "dying", "missing"])
def test_much_mail_is_read_like_little_whatever_becomes_of_the_readers(monkeypatch, python):
    expected = list(readers.read_batches(BATCHES, 70))
    if python:
        monkeypatch.setattr("sys.executable", python)
    elif (readers.os.cpu_count() or 1) > 1:
        monkeypatch.setattr(readers, "read_batch", None)  # Only a child can do the work now.
    assert list(readers.read_batches(BATCHES, readers.WORTH_READERS)) == expected
