"""Harm a linked folder while the real command works on it, and check that nothing is lost.

An unmount is played by putting an empty directory in the folder's place.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.library import fill
from tests.drills.rig import SETUPS, rig_for
from tests.support.folders import checksums
from tests.support.servers import wait_for


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=12_000, help="files; five in six are moved")
    parser.add_argument("--setup", choices=SETUPS, default=SETUPS[0])
    options = parser.parse_args()
    with rig_for(options.setup), tempfile.TemporaryDirectory() as folder:
        drill = Drill(Path(folder, "Photos"), options.count)
        for step in (drill.unmount, drill.rename_root, drill.move_files, drill.kill_writes):
            started = time.monotonic()
            step()
            drill.check()
            print(f"{step.__name__}: passed in {time.monotonic() - started:.0f} s", flush=True)


def start(*arguments):
    command = [sys.executable, "-m", "tagsite", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def photos():
    """Return each photo's id and tags by the path of its file."""
    from apps.photos import writing
    from apps.photos.models import LinkedFile, Photo

    tags = writing.read(Photo.objects.live().filter(is_missing=False), ["tags"])
    rows = LinkedFile.objects.values_list("path", "file__photo")
    assert len(tags) == len(rows) == Photo.objects.count()
    return {Path(bytes(path).decode()): (pk, tags[pk]["tags"]) for path, pk in rows}


class Drill:
    def __init__(self, root, count):
        self.root, self.count = root, count
        fill(root, count)
        self.checksums, self.photos = checksums(root), {}

    def check(self):
        pictures = {k: v for k, v in checksums(self.root).items() if k.suffix == ".jpg"}
        assert pictures == self.checksums
        assert photos() == self.photos
        assert self.photos.keys() == pictures.keys()

    def unmount(self):
        from apps.photos.models import LinkedFile, Photo

        linking = start("folder", "link", self.root)
        wait_for(Photo.objects.exists, "the first photos")
        disk = self.root.rename(self.root.with_name("disk"))
        self.root.mkdir()
        assert linking.wait() == 1
        assert start("folder", "scan").wait() == 1
        first = photos()
        assert 0 < len(first) < self.count
        assert not LinkedFile.objects.exclude(problem="").exists()
        disk.rename(self.root)
        assert start("folder", "scan").wait() == 0
        self.photos = photos() | first

    def rename_root(self):
        self.root = self.root.rename(self.root.with_name("Pictures"))
        assert start("folder", "scan").wait() == 1
        assert start("folder", "link", self.root).wait() == 0

    def move_files(self):
        for number, old in enumerate(Random(0).sample(sorted(self.photos), self.count * 5 // 6)):
            new = Path(f"sorted/{number % 40}/{number}.jpg")
            (self.root / new).parent.mkdir(parents=True, exist_ok=True)
            (self.root / old).rename(self.root / new)
            self.photos[new], self.checksums[new] = self.photos.pop(old), self.checksums.pop(old)
        killed = start("folder", "scan")
        time.sleep(3)
        killed.kill()
        killed.wait()
        assert start("folder", "scan").wait() == 0

    def kill_writes(self):
        from apps.files.xmp import read_sidecar

        assert start("bulk", "folder:sorted/7", "--add", "edited", "--yes").wait() == 0
        edited = [path for path in self.photos if path.parent == Path("sorted/7")]
        for path in edited:
            self.photos[path][1].append("edited")

        def written():
            return list((self.root / "sorted/7").glob("*.xmp"))

        for share in (0.1, 0.3, 0.5, 0.7):
            killed = start("folder", "link", self.root, "--write-sidecars")
            while len(written()) < share * len(edited) and killed.poll() is None:
                time.sleep(0.001)
            killed.kill()
            killed.wait()
            assert all("edited" in read_sidecar(path.read_bytes()).keywords for path in written())
        assert start("folder", "scan").wait() == 0
        assert len(written()) == len(edited) > 0


if __name__ == "__main__":
    main()
