"""Follows a renamed folder by its mail, since IMAP does not report renames."""

from mailsift.mailbox import Role
from mailsift.policy.tracked import DAY, Task
from mailsift.service.steps.job import Job
from mailsift.store.folders import KnownFolder

# These mean the same under any name. A renamed inbox does not.
_KEPT_ROLES = (Role.SPAM, Role.REVIEW, Role.TRASH, Role.SENT)
# How long a new folder that cannot be read may keep a rename undecided.
_PATIENCE = DAY


def follow_renames(job: Job) -> bool:
    """Call once arrivals are identified. True if the folders' roles may have changed."""
    state = job.state
    unsettled = state.folders.unsettled()
    if not unsettled:
        return False
    emptied = [folder for folder in unsettled if folder.was_emptied]
    newcomers = {folder.id for folder in unsettled if folder.is_newcomer}
    is_recent = any(job.clock.now() - (folder.missing_since or 0) < _PATIENCE for folder in emptied)
    if is_recent and newcomers & (job.unseen_folders | state.messages.folders_with_unidentified()):
        return False
    # Judged before any change: a child of Junk or Trash has that role only while it is there.
    roles = {folder.path: folder.role for folder in (*state.folders.all(), *emptied)}
    with state.transaction():
        for old in emptied:
            heir = state.folders.heir_of(old.id, newcomers)
            has_own_role = old.role in _KEPT_ROLES and roles.get(old.path.rpartition("/")[0]) is not old.role
            if heir and (heir.role is old.role or (heir.role is Role.OWN and has_own_role)):
                _inherit(job, old, heir, has_own_role)
            elif old.missing_since:
                state.examples.retire(Task.FILING, state.examples.digests_labelled(Task.FILING, old.path))
        state.folders.settle_in()
    return bool(emptied)


def possible_heirs(job: Job) -> set[int]:
    """While a rename is undecided, mail in these folders teaches nothing: it may not have moved at all."""
    unsettled = job.state.folders.unsettled()
    if not any(folder.was_emptied for folder in unsettled):
        return set()
    return {folder.id for folder in unsettled if folder.is_newcomer and folder.role is Role.OWN}


def _inherit(job: Job, old: KnownFolder, heir: KnownFolder, has_own_role: bool) -> None:
    state = job.state
    job.log.info("%s is now called %s", old.name, heir.name)
    state.folders.hand_over(old, heir)
    state.intents.retarget(old.name, heir.name)
    if has_own_role:
        state.folders.put(heir.name, heir.path, old.role)
        state.folders.remember_role(heir.name, old.role)
    elif old.role is Role.OWN:
        state.examples.rename_folder(old.path, heir.path)
    if old.missing_since:
        state.folders.delete(old.id)
