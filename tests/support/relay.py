"""A loopback relay that adds a round-trip time, and cuts or freezes connections on demand."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, target_port, delay=0):
        self.delay = delay  # the round trip, in seconds
        self.preamble = b""  # goes to each client before the host's greeting
        self.pause = 0  # seconds between the two
        self.connections = 0
        self.sent = 0  # bytes from clients to the host
        self._target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = self._listener.getsockname()[1]
        self._sockets = set()
        self._cut_at = None
        self._flowing = threading.Event()
        self._flowing.set()
        self._accepting = start(self._accept)

    def cut(self):
        """Drop the open connections. New ones get through."""
        for each in list(self._sockets):
            shut(each)

    def cut_after(self, count):
        """Cut once, when `count` more bytes have gone to the host."""
        self._cut_at = self.sent + count

    def freeze(self):
        """Pass nothing on, old connection or new, until `thaw`."""
        self._flowing.clear()

    def thaw(self):
        self._flowing.set()

    def close(self):
        shut(self._listener)
        self._accepting.join()
        self._listener.close()
        self.cut()
        self.thaw()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                self._sockets.add(client)
                start(self._serve, client)

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._target_port)) as host:
            self._sockets.add(host)
            for each in client, host:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.sendall(self.preamble)
            time.sleep(self.pause + self.delay / 2)  # with the banner's own half, TCP's handshake
            replies = start(self._carry, host, client, False)
            self._carry(client, host, True)
            replies.join()
            self._sockets.discard(host)
        self._sockets.discard(client)

    def _carry(self, source, sink, to_host):
        on_the_way = queue.SimpleQueue()
        delivery = start(self._deliver, on_the_way, source, sink, to_host)
        with suppress(OSError):
            while self._flowing.wait() and (data := source.recv(65536)):
                on_the_way.put((time.monotonic() + self.delay / 2, data))
        on_the_way.put(None)
        delivery.join()

    def _deliver(self, on_the_way, source, sink, to_host):
        try:
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                self._flowing.wait()
                if to_host and self._cut_at is not None and self.sent + len(data) >= self._cut_at:
                    data, self._cut_at = data[: self._cut_at - self.sent], None
                    self.sent += len(data)
                    sink.sendall(data)
                    self.cut()
                    return
                if to_host:
                    self.sent += len(data)
                sink.sendall(data)
            self._flowing.wait()
            sink.shutdown(socket.SHUT_WR)
        except OSError:
            shut(source)


def start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def shut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
