"""Working through an import's candidates: threads feed the decoders, and one thread writes."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial

from django.db import transaction
from django.utils import timezone

from apps.core.batches import batched
from apps.files.formats import NotAPictureError
from apps.files.isolation import CORES
from apps.imports import reading as steps
from apps.imports import selectors
from apps.imports.candidates import Candidate
from apps.imports.models import Import, KnownFile, Line, Outcome
from apps.imports.options import Options
from apps.imports.reading import Reading
from apps.imports.shots import note_siblings
from apps.imports.writer import ImportWriter, deleted_reason
from apps.photos import renditions
from apps.photos.writing import changing_photos

# More threads than cores, since storing a file is mostly waiting for the disk.
THREADS = 2 * CORES + 2
COMMIT_FILES, COMMIT_SECONDS = 25, 1.0
LOOKUP_AT_ONCE = 500


class Run:
    """One stretch of work on an import. `lines` yields each file's line once it is committed."""

    def __init__(self, record: Import, candidates: list[Candidate]) -> None:
        self.record = record
        self.options = Options(**record.options)
        self.writer = ImportWriter(record, self.options)
        note_siblings(candidates)
        reported = set(record.lines.values_list("key", flat=True))
        fresh = [candidate for candidate in candidates if candidate.key not in reported]
        self.is_repeat = selectors.is_repeat(record)
        self.decided: list[Line] = []
        self.to_read: list[Candidate] = []
        record.unchanged = 0
        for batch in batched(fresh, LOOKUP_AT_ONCE):
            self._sort_out(batch)
        record.files_total = len(candidates)
        record.files_done = len(candidates) - len(self.to_read) - len(self.decided)

    def _sort_out(self, candidates: list[Candidate]) -> None:
        """Settle what needs no reading: most of a folder that is imported again."""
        keys = [candidate.key for candidate in candidates]
        sources = KnownFile.objects.filter(owner=self.record.owner, key__in=keys, undone=None)
        rows = sources.values_list("key", "fingerprint", "photo", "photo__trashed")
        known = {(key, mark): None if trashed else photo for key, mark, photo, trashed in rows}
        for key, candidate in zip(keys, candidates, strict=True):
            mark = key, candidate.fingerprint(self.options) if known else ""
            if candidate.verdict:
                self.decided.append(candidate.line(*candidate.verdict))
            elif candidate.unread or mark not in known:
                self.to_read.append(candidate)
            elif known[mark] and self.is_repeat:
                self.record.unchanged += 1
            elif known[mark]:
                # The line tells an undo of the earlier import that this one brought the photo too.
                self.decided.append(candidate.line(Outcome.KNOWN, photo_id=known[mark]))
            elif not self.options.include_deleted:
                self.decided.append(candidate.line(Outcome.SKIPPED, deleted_reason()))
            else:
                self.to_read.append(candidate)

    def lines(self) -> Generator[Line, None, None]:
        self._report(self.decided)
        yield from self.decided
        start, done = time.monotonic(), 0
        with closing(self._batches()) as batches:
            for batch in batches:
                done += len(batch)
                pace = (time.monotonic() - start) / done
                self.record.seconds_left = round(pace * (len(self.to_read) - done))
                yield from self._commit(batch)

    def _batches(self) -> Generator[list[Reading], None, None]:
        pool = ThreadPoolExecutor(THREADS)
        try:
            fetch = partial(steps.fetch, options=self.options)
            fetched = _ahead(pool, fetch, map(Reading, self.to_read))
            decode = partial(steps.decode, options=self.options)
            batch, since = [], time.monotonic()
            for reading in _ahead(pool, decode, self._planned(fetched)):
                batch.append(reading)
                if len(batch) == COMMIT_FILES or time.monotonic() - since > COMMIT_SECONDS:
                    yield batch
                    batch, since = [], time.monotonic()
            if batch:
                yield batch
        finally:
            pool.shutdown(cancel_futures=True)

    def _planned(self, readings: Iterator[Reading]) -> Iterator[Reading]:
        for some in batched(readings, THREADS):
            steps.plan(some, self.record, self.options)
            yield from some

    def _commit(self, batch: list[Reading]) -> list[Line]:
        with changing_photos():
            with transaction.atomic():
                new = steps.never_seen(batch, self.record)
                lines = [self._settle(reading, reading.candidate.key in new) for reading in batch]
                if self.options.dry_run:
                    transaction.set_rollback(True)
            self._report(lines)
        for reading in batch:
            reading.held.close()
        renditions.delete_unused(self.writer.replaced)
        self.writer.replaced.clear()
        return lines

    def _settle(self, reading: Reading, is_new: bool) -> Line:
        if reading.refusal is None:
            with reading.noting_refusal(), transaction.atomic():
                return (self.writer.add if is_new else self.writer.settle)(reading)
        error = reading.refusal
        candidate = reading.candidate
        is_other_file = isinstance(error, NotAPictureError) and not candidate.is_named_as_photo
        return candidate.line(Outcome.SKIPPED if is_other_file else Outcome.FAILED, str(error))

    def _report(self, lines: list[Line]) -> None:
        record = self.record
        record.files_done += len(lines)
        for line in lines:
            line.record = record
        Line.objects.bulk_create(lines, batch_size=LOOKUP_AT_ONCE, ignore_conflicts=True)
        record.active = timezone.now()
        progress = ["files_total", "files_done", "unchanged", "seconds_left", "active"]
        record.save(update_fields=progress)


def _ahead(
    pool: ThreadPoolExecutor, step: Callable[[Reading], None], readings: Iterable[Reading]
) -> Iterator[Reading]:
    """Yield the readings in order, while the pool takes the next few through a step."""

    def attempt(reading: Reading) -> Reading:
        if reading.refusal is None:
            with reading.noting_refusal():
                step(reading)
        return reading

    pending: deque[Future[Reading]] = deque()
    for reading in readings:
        pending.append(pool.submit(attempt, reading))
        if len(pending) > 2 * THREADS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
