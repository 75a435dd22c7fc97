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
from apps.core.errors import RefusedError
from apps.files.formats import MEDIA_SUFFIXES, NotAPictureError
from apps.files.isolation import CORES
from apps.imports import reading as steps
from apps.imports.candidates import Candidate
from apps.imports.models import Import, Line, Outcome, Source
from apps.imports.options import Options
from apps.imports.reading import Reading
from apps.imports.settling import Settler, deleted_reason
from apps.photos import renditions
from apps.photos.changes import changing_photos

# More threads than cores, since storing a file is mostly waiting for the disk.
THREADS = 2 * CORES + 2
COMMIT_FILES, COMMIT_SECONDS = 25, 1.0
LOOKUP_AT_ONCE = 500
WRITTEN = (Outcome.ADDED, Outcome.UPDATED)


class Run:
    """One stretch of work on an import. `lines` yields each file's line once it is committed."""

    def __init__(self, record: Import, candidates: list[Candidate]) -> None:
        self.record = record
        self.options = Options(**record.options)
        self.settler = Settler(record, self.options)
        reported = set(record.lines.values_list("key", flat=True))
        fresh = [candidate for candidate in candidates if candidate.key not in reported]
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
        sources = Source.objects.filter(owner=self.record.owner, key__in=keys, undone=None)
        rows = sources.values_list("key", "fingerprint", "photo", "photo__trashed")
        known = {(key, mark): bool(photo and not trashed) for key, mark, photo, trashed in rows}
        for key, candidate in zip(keys, candidates, strict=True):
            is_live = known.get((key, candidate.fingerprint(self.options))) if known else None
            if candidate.verdict:
                self.decided.append(candidate.line(*candidate.verdict))
            elif is_live:
                self.record.unchanged += 1
            elif is_live is False and not self.options.include_deleted:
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
            fetched = _ahead(pool, steps.fetch, map(Reading, self.to_read))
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
        with changing_photos() as changed:
            with transaction.atomic():
                new = steps.never_seen(batch, self.record)
                lines = [self._settle(reading, reading.candidate.key in new) for reading in batch]
                if self.options.dry_run:
                    transaction.set_rollback(True)
                else:
                    changed.update(
                        line.photo.pk for line in lines if line.photo and line.outcome in WRITTEN
                    )
            self._report(lines)
        for reading in batch:
            reading.held.close()
        renditions.delete_unused(self.settler.replaced)
        self.settler.replaced.clear()
        return lines

    def _settle(self, reading: Reading, is_new: bool) -> Line:
        error = reading.refusal
        if error is None:
            try:
                with transaction.atomic():
                    return (self.settler.add if is_new else self.settler.settle)(reading)
            except RefusedError as refusal:
                error = refusal
        is_meant_as_photo = reading.candidate.entry.suffix in MEDIA_SUFFIXES
        is_other_file = isinstance(error, NotAPictureError) and not is_meant_as_photo
        return reading.candidate.line(
            Outcome.SKIPPED if is_other_file else Outcome.FAILED, str(error)
        )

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
        try:
            if reading.refusal is None:
                step(reading)
        except RefusedError as error:
            reading.refusal = error
        return reading

    pending: deque[Future[Reading]] = deque()
    for reading in readings:
        pending.append(pool.submit(attempt, reading))
        if len(pending) > 2 * THREADS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
