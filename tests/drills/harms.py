"""What can go wrong. Each function causes one fault in a rig, and returns once its cause is over.

Django is set up on the rig's site before these run.
"""

import resource
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from django.core.files.storage import default_storage
from PIL import Image

from apps.jobs import broker
from apps.jobs.models import Job, Publication, Status
from apps.jobs.registry import TASKS
from apps.jobs.running import PostponedError
from tests.support.files import encoded

OUTAGE_SECONDS = 1


def kill_web(rig, random):
    rig.site.kill(rig.site.tree("gunicorn"))


def kill_worker(rig, random):
    """In the middle of a job."""
    deadline = time.monotonic() + 10
    while not (job := Job.objects.filter(status=Status.RUNNING).first()):
        if time.monotonic() > deadline:
            break
        time.sleep(0.005)
    rig.site.kill(rig.site.tree(str(TASKS[job.task].queue) if job else "worker"))


def kill_everything(rig, random):
    servers = [server for server in (rig.postgres, rig.redis) if server]
    roots = [psutil.Process(server.process.pid) for server in servers]
    theirs = [each for root in roots for each in (root, *root.children())]
    rig.site.kill([*rig.site.tree(), *theirs])
    for server in servers:
        server.process.wait()
        server.start()


def restart_redis(rig, random):
    _restart(rig.redis, by=signal.SIGKILL)


def flush_redis(rig, random):
    for _ in range(20):
        rig.redis.flush()
        time.sleep(OUTAGE_SECONDS / 20)


def restart_postgres(rig, random):
    # A fast and an immediate shutdown. After the second it recovers as from a crash.
    _restart(rig.postgres, by=random.choice([signal.SIGINT, signal.SIGQUIT]))


def fill_disk(rig, random):
    """No process of the site can write past a file's first few bytes, so writes fail part-way."""
    _limit_files(rig, random.choice([0, 500, 8192]))
    time.sleep(OUTAGE_SECONDS)
    # Twice, for a process that inherited the limit a moment ago.
    for _ in range(2):
        _limit_files(rig, resource.RLIM_INFINITY)


def damage_model(rig, random):
    for path in _model_files(random):
        with suppress(FileNotFoundError), path.open("r+b") as file:
            middle = file.seek(path.stat().st_size // 2)
            file.write(random.randbytes(middle)) if random.random() < 0.5 else file.truncate()


def delete_model(rig, random):
    for path in _model_files(random):
        path.unlink(missing_ok=True)


def deliver_twice(rig, random):
    """Send every job's message again, and also run each learner here while a worker may."""
    deadline = time.monotonic() + OUTAGE_SECONDS
    while time.monotonic() < deadline:
        for job in Job.objects.filter(owner=None)[:5]:
            broker.wake_worker(job.pk, TASKS[job.task].queue)
            if job.status != Status.DONE:
                with suppress(PostponedError):
                    TASKS[job.task].run(**job.arguments)
        time.sleep(0.1)


def crash_decoder(rig, random):
    """No known file crashes a decoder, so one is sent the signal of a crash while it decodes."""
    pixels = np.zeros((3000, 3000, 3), dtype=np.uint8)
    for _ in range(10):
        pixels[0, :100] = np.frombuffer(random.randbytes(300), np.uint8).reshape(100, 3)
        slow_file = encoded(Image.fromarray(pixels), "PNG", compress_level=1)
        with ThreadPoolExecutor() as thread:
            upload = thread.submit(rig.site.api.post, "photos/", files={"file": slow_file})
            while not upload.done():
                _crash_decoders_with_an_open_file(rig)
        if upload.result().status_code != 201:
            assert upload.result().status_code == 400, upload.result().text
            assert "crashed its decoder" in upload.result().text
            return
    raise AssertionError("No decoder was caught at work")


def _crash_decoders_with_an_open_file(rig):
    for decoder in rig.site.tree("apps.files.isolation"):
        with suppress(psutil.Error, OSError):
            # Libraries and the site's log are open too; an upload lies in the temporary folder.
            opened = [Path(file.path) for file in decoder.open_files()]
            if any(path.parent == Path(tempfile.gettempdir()) for path in opened):
                decoder.send_signal(signal.SIGSEGV)


def _restart(server, *, by):
    server.stop(by)
    time.sleep(OUTAGE_SECONDS)
    server.start()


def _limit_files(rig, size):
    for process in rig.site.tree():
        with suppress(psutil.NoSuchProcess):
            process.rlimit(psutil.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def _model_files(random):
    """Return one file of the current version of each model."""
    newest = {each.name: each for each in Publication.objects.order_by("id") if each.checksums}
    names = [each.file_of(random.choice(list(each.checksums))) for each in newest.values()]
    return [Path(default_storage.path(name)) for name in names]


EVERYWHERE = [
    kill_web, kill_worker, kill_everything, fill_disk, damage_model, delete_model, deliver_twice,
    crash_decoder,
]  # fmt: skip
HARMS = {
    "embedded": EVERYWHERE,
    "servers": [*EVERYWHERE, restart_redis, flush_redis, restart_postgres],
}
# New writes soon replace a model, so these also strike the site once it has come to rest.
ALSO_AT_REST = [damage_model, delete_model]
