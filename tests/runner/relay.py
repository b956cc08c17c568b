"""A loopback relay in front of sshd, which cuts the link when told to."""

import contextlib
import select
import socket
import socketserver
import threading

from tests.servers import LOOPBACK


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, relay.target)) as host:
            ways = {self.request: ("up", host), host: ("down", self.request)}
            carried, cuts_before = {"up": 0, "down": 0}, relay.cuts
            while relay.cuts == cuts_before and not relay.down:
                for source in select.select(list(ways), [], [], 0.02)[0]:
                    way, sink = ways[source]
                    if not (data := source.recv(1 << 16)):
                        return
                    carried[way] += len(data)
                    relay.carried[way] += len(data)
                    if carried[way] > relay.cut_after.get(way, float("inf")):
                        del relay.cut_after[way]
                        relay.cut(relay.stays_down)
                        return
                    sink.sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target):
        super().__init__((LOOPBACK, 0), _Connection)
        self.target, self.port = target, self.server_address[1]
        self.carried = {"up": 0, "down": 0}
        self.cut_after = {}  # bytes of one connection, "up" or "down"; each cuts once
        self.stays_down = self.down = False
        self.cuts = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def cut(self, for_good=False):
        self.down = for_good
        self.cuts += 1

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)
