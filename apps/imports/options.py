from dataclasses import dataclass, field

from apps.photos.access import Visibility


@dataclass(frozen=True)
class Options:
    """What the person asked for."""

    paths: list[str] = field(default_factory=list)
    manifest: str = ""
    tags: list[str] = field(default_factory=list)
    # For photos whose source does not say. Private holds for all of them.
    visibility: str = Visibility.SHARED.value
    include_deleted: bool = False
    dry_run: bool = False
    code_page: str = ""  # of the names in archives that do not state theirs

    @property
    def is_of_folders(self) -> bool:
        """The command's paths start at the root. An upload has only the names of its files."""
        return all(path.startswith("/") for path in self.paths)

    @property
    def is_private(self) -> bool:
        return self.visibility == Visibility.PRIVATE
