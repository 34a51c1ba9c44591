"""The peer of the daemon's bulk rows: downloads whole folders with imapclient, and does nothing else.

Arguments: port on loopback, CA file, user name, password, folders.
"""

import ssl
import sys

from imapclient import IMAPClient

port, ca_file, name, password, *folders = sys.argv[1:]
with IMAPClient("127.0.0.1", int(port), ssl_context=ssl.create_default_context(cafile=ca_file)) as client:
    client.login(name, password)
    for folder in folders:
        client.select_folder(folder, readonly=True)
        uids = client.search("ALL")
        for start in range(0, len(uids), 500):
            client.fetch(uids[start : start + 500], ["BODY.PEEK[]"])
