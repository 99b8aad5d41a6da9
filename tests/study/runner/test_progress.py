"""What a run shows on a terminal, and what it ends on."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest
from projects import TINY, Project

pytestmark = pytest.mark.slow


def on_a_terminal(project, *words):
    """The exit code, all that was written, and the lines that are left on the screen."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    command = [sys.executable, "-m", "snakemake", *words, "--cores", "2"]
    process = subprocess.Popen(command, cwd=project.folder, stdout=theirs, stderr=theirs)
    os.close(theirs)
    output = b""
    with suppress(OSError):  # which is how Linux ends a terminal's output
        while chunk := os.read(ours, 65536):
            output += chunk
    os.close(ours)
    text = re.sub(r"\x1b\[\d+m", "", output.decode())
    return process.wait(), text, [line.split("\r")[-1] for line in text.strip().split("\r\n")]


def test_a_terminal_gets_one_bar_and_the_log_gets_the_rest(tmp_path):
    project = Project(tmp_path)
    code, text, screen = on_a_terminal(project, *TINY, "--config", "targets=[fig3]")
    assert code == 0, text
    assert re.search(r"about \d\d:\d\d left, \d+/\d+ jobs: \w+", text)
    assert screen[-2].startswith("100%") and screen[-1] == "Report: results/tiny/report.html"
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert "rule train:" in log.read_text() and "rule train:" not in text


def test_a_failure_shows_its_cause_last(tmp_path):
    project = Project(tmp_path)
    words = "fig3", *TINY, "--config", "training={learning_rate: 1e38}"
    code, _, screen = on_a_terminal(project, *words)
    assert code == 1
    for last in (screen[-1], project.run(*words, fails=True).splitlines()[-1]):
        assert re.fullmatch(
            r"csrbm: \w+ failed: .*Training diverged: .* \(in results/.*log\)", last
        )
