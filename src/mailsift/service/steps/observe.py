"""Brings the mirror of the server's folders up to date."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from mailsift.mailbox import Folder, Role
from mailsift.policy.arrivals import earliest_delivery
from mailsift.policy.roles import Layout, is_wanted, path_of, plan_layout
from mailsift.service.steps.job import Job
from mailsift.store.folders import KnownFolder

# Where a changed flag matters at once, and without CONDSTORE no counter shows it.
_FLAGS_MATTER = (Role.WATCHED, Role.SPAM, Role.REVIEW)


@dataclass(slots=True)
class Survey:
    layout: Layout
    changed: bool = False


def observe(job: Job, *, may_create: bool, all_flags: bool = False, recheck: Collection[int] = ()) -> Survey:
    """`recheck` names folders whose flags must all be read, even if no counter has changed."""
    state, now = job.state, job.clock.now()
    folders, layout = _list_folders(job, may_create)
    survey = Survey(layout)
    _note_mailbox(job, now)
    known = _register(job, folders, layout)
    job.unseen_folders.clear()
    for folder in known:
        if folder.name not in folders or not _is_mirrored(folder.role, job.mailbox.traits.is_gmail):
            continue
        status = folders[folder.name].status
        is_blind = status is None or status.modseq is None
        thorough = is_blind and (all_flags or folder.id in recheck)
        if (
            status is None
            or status != folder.status
            or thorough
            or (is_blind and folder.role in _FLAGS_MATTER)
        ):
            job.pulse()
            with job.despite_folder_errors(folder.id):
                survey.changed |= _look(job, folder, thorough)
    if state.facts.get("first_run") is None:
        state.facts.set("first_run", now)
    return survey


def _note_mailbox(job: Job, now: float) -> None:
    state, mailbox = job.state, [job.account.host, job.account.username]
    if state.facts.get("mailbox") != mailbox:
        with state.transaction():
            # Another server's UIDs mean other mail, even if its UIDVALIDITY is the same.
            for folder in state.folders.all():
                state.folders.empty(folder.id)
            state.facts.set("mailbox", mailbox)
            state.facts.set("first_look", state.facts.get("first_look", now))


def _is_mirrored(role: Role, is_gmail: bool) -> bool:
    # Gmail shows drafts in All Mail too, where they must not pass for archived mail.
    return role is not Role.IGNORED and (is_gmail or role is not Role.DRAFTS)


def _list_folders(job: Job, may_create: bool) -> tuple[dict[str, Folder], Layout]:
    def plan() -> tuple[dict[str, Folder], Layout]:
        folders = job.mailbox.folders(is_wanted)
        missing = job.state.folders.missing_names()
        for folder in folders:
            if folder.status and folder.name in missing:
                job.state.folders.forget_if_replaced(folder.name, folder.status.uidvalidity)
        remembered = job.state.folders.remembered_roles()
        layout = plan_layout(folders, job.mailbox.traits, job.account.folders, remembered)
        return {folder.name: folder for folder in folders if folder.name in layout.roles}, layout

    folders, layout = plan()
    # A folder that has just vanished may have been renamed, which shows only once its mail is identified.
    if may_create and layout.missing and all(folder.name in folders for folder in job.state.folders.all()):
        for name in layout.missing:
            with job.despite_folder_errors():
                job.mailbox.create(name)
        folders, layout = plan()
    for problem in layout.problems:
        job.note(problem)
    return folders, layout


def _register(job: Job, folders: Mapping[str, Folder], layout: Layout) -> list[KnownFolder]:
    state, traits = job.state, job.mailbox.traits
    known = {folder.name: folder for folder in state.folders.all()}
    wanted = {name: (path_of(name, traits), layout.roles[name]) for name in folders}
    if wanted == {name: (folder.path, folder.role) for name, folder in known.items()}:
        return list(known.values())
    with state.transaction():
        state.facts.set("naming", {"prefix": traits.prefix, "separator": traits.separator})
        for name, (path, role) in wanted.items():
            if name not in known or (known[name].path, known[name].role) != (path, role):
                state.folders.put(name, path, role)
        for name in known.keys() - wanted.keys():
            state.folders.mark_missing(known[name].id, job.clock.now())
    return state.folders.all()


def _look(job: Job, folder: KnownFolder, all_flags: bool) -> bool:
    state, now = job.state, job.clock.now()
    changes = job.mailbox.changes(folder.name, folder, all_flags=all_flags)
    if changes.status == folder.status and not (changes.arrived or changes.gone or changes.flags):
        return False
    first_run = state.facts.get("first_run")
    fresh_from = None
    if first_run is not None or folder.looked_at is not None:
        fresh_from = earliest_delivery(first_run or state.facts.get("first_look"), folder.looked_at)
    with state.transaction():
        if folder.status and folder.status.uidvalidity != changes.status.uidvalidity:
            job.log.info("the server has renumbered %s; recognising its mail again", folder.name)
            state.folders.empty(folder.id)
        state.folders.apply(folder, changes, fresh_from, now)
    return changes.status != folder.status or bool(changes.arrived or changes.gone)
