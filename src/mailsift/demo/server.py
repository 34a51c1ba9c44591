"""An in-memory IMAP server (pymap) on loopback, in a thread of this process."""

import asyncio
import socket
import threading
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self

from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.concurrent import Subsystem
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl.hashing import BuiltinHash


class _Config(Config):
    @property
    def greeting(self) -> bytes:
        return b"mailsift demo server ready"  # pymap's own asks DNS for this machine's name.


class EmbeddedServer:
    """Serves plain IMAP on a free port while it is entered. Each user starts with an empty INBOX."""

    host = "127.0.0.1"
    port: int

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="embedded-imap", daemon=True)
        self._config = _Config(
            Namespace(passlib_cfg=None, proxy_protocol=None),
            host=self.host,
            port=0,
            tls_enabled=False,
            hash_context=BuiltinHash(rounds=1),  # These passwords guard nothing, and logins should be quick.
            cpu_subsystem=Subsystem.for_asyncio(),
            invalid_user_sleep=0,
            demo_data=False,
            demo_user="",
            demo_password="",
        )
        self._login = Login(self._config)
        self._writers: set[asyncio.StreamWriter] = set()

    def __enter__(self) -> Self:
        self._thread.start()
        self._run(self._listen())
        return self

    def __exit__(self, *_: object) -> None:
        self._run(self._hang_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def add_user(self, name: str, password: str) -> None:
        hashed = self._config.hash_context.hash(password)
        self._login.users_dict[name] = UserMetadata(self._config, name, password=hashed)

    def _run(self, step: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(step, self._loop).result()

    async def _listen(self) -> None:
        self._listener = await asyncio.start_server(self._serve, self.host, 0, family=socket.AF_INET)
        self.port = self._listener.sockets[0].getsockname()[1]

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._config.apply_context()
        self._writers.add(writer)
        try:
            with suppress(ConnectionError, EOFError, asyncio.CancelledError):
                await IMAPServer(self._login, self._config)(reader, writer, SocketInfoLocal(writer))
        finally:
            self._writers.discard(writer)

    async def _hang_up(self) -> None:
        self._listener.close()
        for writer in self._writers:
            writer.transport.abort()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)
