"""No message leaves its folder without a confirmed copy."""

import pytest

from mailsift.errors import FolderError, ServerError
from tests.imap.support import Memory, letter, letters
from tests.servers.dovecot import Dovecot
from tests.servers.proxy import after_doing, cut_after, cut_before, reply_with

WAYS = {"move": (), "uidplus": {"MOVE"}, "neither": {"MOVE", "UIDPLUS"}}


@pytest.fixture
def prepared(dovecot_user, proxied):
    def prepare(hide):
        dovecot_user.client.deliver_all("INBOX", letters(3))
        proxy, mailbox = proxied(hide=hide)
        inbox = Memory(mailbox)
        inbox.look()
        return proxy, inbox

    return prepare


def counts(user):
    return [len(user.client.messages(folder)) for folder in ("INBOX", "Junk")]


@pytest.mark.parametrize("way", WAYS)
def test_a_message_that_goes_at_the_last_moment_does_not_stop_its_batch(dovecot_user, prepared, way):
    proxy, inbox = prepared(WAYS[way])
    first, *others = inbox.uids()
    proxy.on("UID (MOVE|COPY)", after_doing(lambda: dovecot_user.client.move("INBOX", [first], "Trash")))

    assert inbox.move(inbox.uids(), "Junk") == set(others)

    assert counts(dovecot_user) == [0, 2]
    assert not {"EXPUNGE", "CLOSE"} & set(proxy.names)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("fault", [cut_before, cut_after, reply_with(b"NO Sorry"), reply_with(b"BAD What?")])
def test_an_unconfirmed_copy_is_neither_repeated_nor_followed_by_a_removal(
    dovecot_user, prepared, way, fault
):
    proxy, inbox = prepared(WAYS[way])
    proxy.on("UID (MOVE|COPY)", fault)

    with pytest.raises(ServerError if fault in (cut_before, cut_after) else FolderError):
        inbox.move(inbox.uids(), "Junk")

    assert sum(name in ("UID MOVE", "UID COPY", "UID STORE", "UID EXPUNGE") for name in proxy.names) == 1
    assert counts(dovecot_user) == ([0 if way == "move" else 3, 3] if fault is cut_after else [3, 0])


def test_only_the_messages_in_copyuid_are_removed(dovecot_user, prepared):
    proxy, inbox = prepared({"MOVE"})
    first = inbox.uids()[0]
    proxy.on("UID COPY", lambda session, command: session.ask(b"UID COPY %d Junk" % first))

    assert inbox.move(inbox.uids(), "Junk") == {first}
    assert counts(dovecot_user) == [2, 1]


@pytest.mark.parametrize(("said", "instead"), [(b"[READ-WRITE]", b"[READ-ONLY]"), (b"\\Deleted ", b"")])
def test_nothing_is_copied_out_of_a_folder_where_it_cannot_be_deleted(dovecot_user, prepared, said, instead):
    proxy, inbox = prepared({"MOVE"})
    proxy.rewrite = lambda session, line: line.replace(said, instead)
    with pytest.raises(FolderError, match="read-only"):
        inbox.move(inbox.uids(), "Junk")
    assert counts(dovecot_user) == [3, 0]


def test_over_quota_a_copy_says_so_and_loses_nothing_and_a_move_works(new_user, proxy_to, mailbox_of):
    user = new_user(Dovecot, quota="100K")
    user.client.deliver("INBOX", letter(1, "Filling the box.\r\n" * 4000))
    copying, moving = (Memory(mailbox_of(u)) for u in (user.through(proxy_to(user, hide={"MOVE"})), user))
    copying.look()
    moving.look()

    with pytest.raises(FolderError, match="over quota"):
        copying.move(copying.uids(), "Junk")
    assert counts(user) == [1, 0]

    moving.move(moving.uids(), "Junk")
    assert counts(user) == [0, 1]
