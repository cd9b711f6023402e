"""Runs the program with a terminal for its output."""
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

from program import ENVIRONMENT, SANITIZED

CLEAR = "\033[H\033[J"


class Terminal:
    def __init__(self, *arguments, lines=24, columns=80):
        self.screen, self.device = pty.openpty()
        self.resize(lines, columns)
        self.mode, self.seen = termios.tcgetattr(self.device), b""
        self.process = subprocess.Popen([SANITIZED, *map(str, arguments)], stdin=subprocess.PIPE, stdout=self.device,
                                        stderr=self.device, env={**ENVIRONMENT, "TERM": "dumb"}, bufsize=0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        os.close(self.screen)
        os.close(self.device)

    def resize(self, lines, columns):
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))

    def feed(self, text):
        self.process.stdin.write(text.encode())

    def press(self, key):
        os.write(self.screen, key.encode())

    @property
    def lines(self):
        """Since the screen was last cleared."""
        return self.seen.decode(errors="replace").rpartition(CLEAR)[2].split("\r\n")

    def wait_for(self, is_there):
        for _ in range(10000):
            if is_there(self.lines):
                return self.lines
            assert select.select([self.screen], [], [], 60)[0], self.lines
            self.seen += os.read(self.screen, 1 << 16)
            assert self.seen.count(CLEAR.encode()) < 20, self.lines
        raise AssertionError(self.lines)

    def finish(self, status=0):
        while self.process.poll() is None or select.select([self.screen], [], [], 0)[0]:
            if select.select([self.screen], [], [], 0.05)[0]:
                self.seen += os.read(self.screen, 1 << 16)
        assert self.process.returncode == status, self.lines
        assert termios.tcgetattr(self.device) == self.mode
        return self.lines


def shown(*arguments, stdin="", **size):
    with Terminal(*arguments, **size) as terminal:
        terminal.feed(stdin)
        terminal.process.stdin.close()
        return terminal.finish()[:-1]
