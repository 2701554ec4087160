"""No process or port outlives its use."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import pytubular

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def children(pid):
    return {int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(is_done):
    for _ in range(3000):
        if is_done():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def script(code, folder):
    """Starts Python as a shell does, in a group of its own."""
    prelude = "import pytubular, signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    environment = os.environ | {"TMPDIR": str(folder)}
    arguments = [sys.executable, "-u", "-c", prelude + code]
    return subprocess.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True)


TRAIN = "pytubular.train(None, 'model', shape='circle', minutes=30)"


def test_a_model_takes_its_process_with_it():
    before = children(os.getpid())
    model = pytubular.load("doughnut")
    assert len(children(os.getpid()) - before) == 1
    del model
    with pytubular.load("doughnut") as model:
        pass
    with pytest.raises(pytubular.TubularError, match="closed"):
        model.sample(1)
    with pytest.raises(pytubular.TubularError, match="nosuch"):
        pytubular.load("nosuch")
    gc.collect()
    assert children(os.getpid()) <= before


def test_a_model_has_no_address(doughnut):
    pid = doughnut._holder._process.pid
    links = [os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir()]
    sockets = {link[len("socket:[") : -1] for link in links if link.startswith("socket:")}
    # A row of seven cells is a Unix socket without a name.
    rows = [line.split() for line in Path(f"/proc/{pid}/net/unix").read_text().splitlines()]
    assert sockets and sockets <= {row[6] for row in rows if len(row) == 7}


def test_nothing_outlives_a_killed_python(tmp_path):
    with script(f"model = pytubular.load('doughnut')\n{TRAIN}", tmp_path) as python:
        try:
            wait_until((tmp_path / "model").exists)
            started = children(python.pid)
        finally:
            python.kill()
    assert len(started) == 2
    wait_until(lambda: not any(map(is_running, started)))
    assert not list(tmp_path.glob("pytubular-*"))


def test_ctrl_c_stops_the_work_and_spares_the_model(tmp_path):
    code = f"""
model = pytubular.load('doughnut')
for work in (lambda: {TRAIN}, lambda: print('sampling') or model.sample(10**6, sampler='ddpm')):
    try:
        work()
    except KeyboardInterrupt:
        print(len(model.sample(3)))
signal.pause()
"""
    with script(code, tmp_path) as python:
        try:
            wait_until((tmp_path / "model").exists)
            os.killpg(python.pid, signal.SIGINT)
            assert [python.stdout.readline(), python.stdout.readline()] == ["3\n", "sampling\n"]
            (holder,) = children(python.pid)
            assert not list(tmp_path.glob("pytubular-*"))

            def is_busy():
                before = Path(f"/proc/{holder}/stat").read_text().split()[13]
                time.sleep(0.2)
                return Path(f"/proc/{holder}/stat").read_text().split()[13] != before

            wait_until(is_busy)
            os.killpg(python.pid, signal.SIGINT)
            assert python.stdout.readline() == "3\n"
            wait_until(lambda: not is_busy())
        finally:
            python.kill()


def test_a_process_that_died_is_an_error():
    model = pytubular.load("doughnut")
    model._holder._process.kill()
    model._holder._process.wait()
    with pytest.raises(pytubular.TubularError, match="killed"):
        model.sample(1)


def test_a_forked_copy_shares_the_model_and_leaves_it_running(doughnut):
    def use():
        assert len(doughnut.sample(2)) == 2
        doughnut.close()

    child = multiprocessing.get_context("fork").Process(target=use)
    child.start()
    child.join()
    assert child.exitcode == 0 and len(doughnut.sample(2)) == 2
