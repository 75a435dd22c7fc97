"""Reading the new and changed files of a folder, a batch at a time, on every core."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain

from apps.core.batches import batched
from apps.files.headers import Header, Request, read_headers
from apps.files.isolation import CORES
from apps.files.shots import stem_of
from apps.folders.listing import File, Listing
from apps.folders.survey import Survey
from apps.imports.candidates import Candidate
from apps.imports.models import Outcome
from apps.imports.scanning import scan

AT_ONCE = 500


@dataclass(slots=True)
class Found:
    file: File
    candidate: Candidate
    namesakes: list[File]  # the files of its directory with the same stem, itself among them
    header: Header = field(default_factory=Header)


class Reader:
    def __init__(self, listing: Listing, survey: Survey) -> None:
        self.listing, self.survey = listing, survey
        self.has_new_companions = survey.companions != listing.folder.companions
        self.notes: list[str] = []

    def batches(self) -> Iterator[list[Found]]:
        pool, pending = ThreadPoolExecutor(CORES), deque[Future[list[Found]]]()
        try:
            for listed in batched(chain.from_iterable(map(self._paired, self._groups())), AT_ONCE):
                if requests := self._requests(listed):
                    pending.append(pool.submit(_read, *zip(*requests, strict=True)))
                if len(pending) > CORES:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _groups(self) -> Iterable[list[File]]:
        """A manifest or an export's JSON can speak of a file in any other directory."""
        if self.survey.companions and (self.survey.directories or self.has_new_companions):
            return [[file for _directory, files in self.listing.walk() for file in files]]
        return map(self.listing.files_in, self.survey.directories)

    def _paired(self, files: list[File]) -> Iterator[Found]:
        entries = self.listing.entries_of(files)
        paired = scan(entries.values())
        self.notes += paired.notes
        verdicts = (each.verdict for each in paired.problems if each.verdict)
        self.notes += [reason for outcome, reason in verdicts if outcome == Outcome.FAILED]
        companions = {id(each) for each in paired.problems}
        candidates = {id(c.entry): c for c in paired.candidates if id(c) not in companions}
        by_stem, found = defaultdict[tuple[str, str], list[File]](list), []
        for file in files:
            if candidate := candidates.get(id(entries[file.path])):
                namesakes = by_stem[file.directory, stem_of(candidate.entry.filename)]
                namesakes.append(file)
                found.append(Found(file, candidate, namesakes))
        return iter(found)

    def _requests(self, listed: list[Found]) -> list[tuple[Found, Request]]:
        links = self.listing.folder.files.filter(key__in=[found.file.key for found in listed])
        stamps = {key: own for key, *own in links.values_list("key", "stamp", "own_stamp")}
        requests, full_path = [], self.listing.full_path
        for found in listed:
            file = found.file
            stamp, own_stamp = stamps.get(file.key, (0, 0))
            if stamp != file.stamp or (self.has_new_companions and _is_spoken_of(found.candidate)):
                path = "" if own_stamp == file.own_stamp else full_path(file.path)
                requests.append((found, Request(path, list(map(full_path, file.sidecars)))))
        return requests


def _is_spoken_of(candidate: Candidate) -> bool:
    return bool(candidate.layers or candidate.verdict or candidate.is_private_by_default)


def _read(batch: tuple[Found, ...], requests: tuple[Request, ...]) -> list[Found]:
    for found, header in zip(batch, read_headers(list(requests)), strict=True):
        found.header = header
    return list(batch)
