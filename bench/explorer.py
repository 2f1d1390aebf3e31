#!/usr/bin/env python3
"""Times the explorer through a pseudo-terminal: first frame, key to frame, and CPU while idle.

usage: bench/explorer.py MODEL [--binary target/release/waypath] [--runs 10] [--keys 200]

The first frame is the first that shows the model. Linux only, since the CPU time comes from /proc.
"""

import argparse
import fcntl
import os
import pty
import select
import signal
import statistics
import struct
import termios
import time
from pathlib import Path

COLUMNS, ROWS = 160, 50
# The last bytes of every frame, which hide the cursor.
FRAME_END = b"\x1b[?25l"
# The double line around the selected node, which no panel has.
SELECTED = "═".encode()
QUIET_SECONDS = 0.05
IDLE_SECONDS = 3.0


class Explorer:
    def __init__(self, binary: Path, model: Path) -> None:
        self.terminal, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self.started = time.perf_counter()
        self.pid = os.fork()
        if self.pid == 0:
            os.login_tty(far_end)
            os.execve(binary, [str(binary), str(model)], {**os.environ, "TERM": "xterm-256color"})
        os.close(far_end)

    def read(self, seconds: float) -> bytes:
        ready, _, _ = select.select([self.terminal], [], [], seconds)
        return os.read(self.terminal, 1 << 16) if ready else b""

    def frame_with(self, wanted: bytes) -> float:
        """The time at which a frame that holds `wanted` has arrived whole."""
        seen = b""
        while FRAME_END not in seen.partition(wanted)[2]:
            more = self.read(60)
            if not more:
                raise SystemExit("no frame came within a minute")
            seen += more
        return time.perf_counter()

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def settle(self) -> None:
        """Waits until it neither draws nor plans."""
        while True:
            before = self.cpu_seconds()
            if not self.read(0.5) and self.cpu_seconds() - before < 0.005:
                return

    def press(self, key: bytes) -> float:
        """Seconds until the last frame that the key causes, since a new layout may come in a second one."""
        sent = time.perf_counter()
        os.write(self.terminal, key)
        done = self.frame_with(b"\x1b")
        while self.read(QUIET_SECONDS):
            done = time.perf_counter()
        return done - sent

    def close(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.terminal)


def report(name: str, seconds: list[float]) -> None:
    ordered = sorted(1000 * value for value in seconds)
    high = ordered[len(ordered) * 95 // 100]
    print(f"{name:<16} median {statistics.median(ordered):6.1f} ms   95% {high:6.1f} ms   worst {ordered[-1]:6.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "target/release/waypath")
    parser.add_argument("--runs", type=int, default=10, help="how often to start it")
    parser.add_argument("--keys", type=int, default=200, help="how many keys of each kind to press")
    args = parser.parse_args()
    for path in (args.binary, args.model):
        if not path.is_file():
            parser.error(f"no such file: {path}")

    firsts = []
    for _ in range(args.runs):
        explorer = Explorer(args.binary, args.model)
        firsts.append(explorer.frame_with(SELECTED) - explorer.started)
        explorer.close()
    report("first frame", firsts)

    explorer = Explorer(args.binary, args.model)
    explorer.frame_with(SELECTED)
    explorer.settle()
    report("next step", [explorer.press(b"n") for _ in range(args.keys)])
    explorer.press(b"\t")
    report("along an arrow", [explorer.press(b"j") for _ in range(args.keys)])
    explorer.settle()
    before = explorer.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    print(f"{'idle':<16} {1000 * (explorer.cpu_seconds() - before):.2f} ms of CPU in {IDLE_SECONDS:.0f} s")
    explorer.close()


if __name__ == "__main__":
    main()
