"""A private Dovecot 2.3."""

import grp
import os
import pwd
import shutil
from dataclasses import dataclass

from tests.servers.base import HOST, IS_ROOT, MissingServerError, ProcessServer, find_program

INSTALL = "sudo apt-get install --no-install-recommends dovecot-imapd"

CONFIG = """
protocols = imap
listen = {host}
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
mail_location = {self.mail_format}:~/mail
mail_fsync = never
mail_max_userip_connections = {self.connections}
first_valid_uid = 1
auth_failure_delay = 0
default_process_limit = 500
default_client_limit = 2100
default_vsz_limit = 2G
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = {folder}/users/%u
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/home/%u allow_all_users=yes
}}
service anvil {{
  chroot =
  # Without this socket, a wrong password does not slow down the logins after it.
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {self.plain_port}
  }}
  inet_listener imaps {{
    port = {self.port}
  }}
}}
namespace inbox {{
  inbox = yes
  prefix = {self.prefix}
  separator = {self.separator}
{mailboxes}
}}
"""

QUOTA = """
mail_plugins = quota
plugin {{
  quota = count:User quota
  quota_vsizes = yes
  quota_grace = 0
  quota_rule = *:storage={}
}}
"""


@dataclass
class Dovecot(ProcessServer):
    mail_format: str = "mdbox"  # Or "maildir", "sdbox".
    prefix: str = ""
    separator: str = "/"
    special_use: bool = True  # If not, users start with INBOX alone.
    quota: str | None = None  # Such as "100K".
    capabilities: str | None = None  # Replaces the advertised list; the commands still work.
    connections: int = 100  # For each user.
    extra: str = ""

    def home_of(self, user):
        return self.folder / "home" / user.name

    def _add(self, user):
        entry = self.folder / "users" / user.name
        entry.write_text(f"{user.name}:{{PLAIN.HEX}}{user.password.encode().hex()}\n")
        entry.chmod(0o644)

    def _prepare(self):
        program = find_program("dovecot")
        if not program or not find_program("/usr/lib/dovecot/imap"):
            raise MissingServerError(f"Dovecot is not installed; run: {INSTALL}")
        owner = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
        for name in ("users", "home"):
            (self.folder / name).mkdir(exist_ok=True)
            (self.folder / name).chmod(0o755)
        shutil.chown(self.folder / "home", owner.pw_uid, owner.pw_gid)
        (self.folder / "run" / "master.pid").unlink(missing_ok=True)
        (self.folder / "dovecot.conf").write_text(self._config(owner))
        return {"args": [program, "-F", "-c", self.folder / "dovecot.conf"]}

    def _config(self, owner):
        mailboxes = "\n".join(
            f"  mailbox {name} {{\n    auto = subscribe\n    special_use = \\{name}\n  }}"
            for name in ("Junk", "Trash", "Sent")
            if self.special_use
        )
        parts = [CONFIG.format(self=self, host=HOST, folder=self.folder, owner=owner, mailboxes=mailboxes)]
        if not IS_ROOT:
            parts += [f"default_{role}_user = {owner.pw_name}" for role in ("internal", "login")]
            parts.append(f"default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}")
        if self.quota:
            parts.append(QUOTA.format(self.quota))
        if self.capabilities:
            parts.append(f"imap_capability = {self.capabilities}")
        return "\n".join([*parts, self.extra, ""])
