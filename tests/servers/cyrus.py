"""A private Cyrus IMAP, run from where .ci/install-cyrus unpacked it."""

import os
import pwd
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.servers.base import HOST, IS_ROOT, MissingServerError, ProcessServer, find_program

SETTINGS = """
servername: localhost
cyrus_user: {owner}
configdirectory: {folder}/conf
defaultpartition: default
partition-default: {folder}/spool
sievedir: {folder}/spool
tls_server_cert: {folder}/server.pem
tls_server_key: {folder}/server.pem
virtdomains: off
altnamespace: {modern}
unixhierarchysep: {modern}
allowplaintext: yes
failedloginpause: 0
sasl_mech_list: PLAIN LOGIN
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: {folder}/passwords
autocreate_quota: 0
autocreate_inbox_folders: Junk | Trash | Sent
xlist-junk: Junk
xlist-trash: Trash
xlist-sent: Sent
"""

SERVICES = """
START {{
  recover cmd="{run}/ctl_cyrusdb -C {settings} -r"
}}
SERVICES {{
  imap cmd="{run}/imapd -C {settings}" listen="{host}:{self.plain_port}" proto="tcp4"
  imaps cmd="{run}/imapd -C {settings} -s" listen="{host}:{self.port}" proto="tcp4"
}}
DAEMON {{
  idled cmd="{run}/idled -C {settings}"
}}
"""


def unpacked_root():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("MAILSIFT_CYRUS_ROOT") or cache / "mailsift" / "cyrus")


@dataclass
class Cyrus(ProcessServer):
    classic: bool = False  # Folders under "INBOX.", separated by dots.
    extra: str = ""

    def __post_init__(self):
        if self.classic:
            self.prefix, self.separator = "INBOX.", "."

    def _add(self, user):
        passwords = self.folder / "passwords"
        command = [find_program("saslpasswd2"), "-p", "-c", "-f", passwords, "-u", "localhost", user.name]
        subprocess.run(command, input=user.password.encode(), check=True)
        passwords.chmod(0o644)

    def _prepare(self):
        root = unpacked_root()
        if not (root / "ready").exists() or not find_program("saslpasswd2"):
            raise MissingServerError("Cyrus is not unpacked; run: .ci/install-cyrus")
        owner = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
        programs, settings, services = (self.folder / name for name in ("bin", "imapd.conf", "cyrus.conf"))
        for name in ("bin", "spool", "conf/db", "conf/socket", "conf/proc", "conf/lock"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        # Copied, since nobody may not look into root's home.
        wanted = [root / "usr/lib/cyrus/bin" / name for name in ("master", "imapd", "idled", "ctl_cyrusdb")]
        for file in [*wanted, *root.glob("usr/lib/*/libcyrus*.so.0")]:
            shutil.copy(file, programs)
        modern = "no" if self.classic else "yes"
        settings.write_text(
            SETTINGS.format(folder=self.folder, owner=owner.pw_name, modern=modern) + self.extra
        )
        # The master clears its children's environment.
        run = f"/usr/bin/env LD_LIBRARY_PATH={programs} {programs}"
        services.write_text(SERVICES.format(self=self, host=HOST, run=run, settings=settings))
        for path in [self.folder, *self.folder.rglob("*")]:
            os.chown(path, owner.pw_uid, owner.pw_gid)
        return {
            "args": [programs / "master", "-C", settings, "-M", services, "-p", self.folder / "master.pid"],
            "env": {"LD_LIBRARY_PATH": str(programs)},
            "cwd": self.folder,
        } | ({"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []} if IS_ROOT else {})
