"""Runs contenders in turn, and prints tables of what they took."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

RUNS = int(os.environ.get("PLEACH_RUNS", "5"))


@dataclass
class Contender:
    name: str
    command: Sequence[str | Path]
    out: Path
    """Emptied before each run."""
    times_itself: bool = False
    times: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir(parents=True)
        log, memory = self.out.with_suffix(".log"), self.out.with_suffix(".memory")
        # A child of this process would start with this process's peak memory, so a small one stands between.
        command = ["time", "--format=%M", f"--output={memory}", *map(str, self.command)]
        with log.open("w") as output:
            start = time.perf_counter()
            done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
            seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{self.name} failed: {done.stderr[-2000:]}")
        self.times.append(float(log.read_text().split()[-1]) if self.times_itself else seconds)
        self.megabytes = max(self.megabytes, int(memory.read_text()) / 1024)

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def race(contenders: Sequence[Contender], runs: int = RUNS) -> None:
    """Taking turns spreads the machine's noise over all of them."""
    for _ in range(runs):
        for contender in contenders:
            contender.run()


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    row(columns)
    row("---" for _ in columns)


def row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)
