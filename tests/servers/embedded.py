"""The demo's pymap. It has no TLS, CONDSTORE, LIST-STATUS or SPECIAL-USE, and needs no installing."""

from mailsift.demo.server import EmbeddedServer
from tests.servers.base import Server


class Pymap(Server):
    def _start(self, stack):
        self._server = stack.enter_context(EmbeddedServer())
        self.port = self.plain_port = self._server.port

    def _add(self, user):
        self._server.add_user(user.name, user.password)
        user.client.create("Junk", "Trash", "Sent")
