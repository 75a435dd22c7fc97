"""One module for each subject. Django finds the models that are imported here."""

from apps.curation.models.albums import Album
from apps.curation.models.duplicates import DistinctTags
from apps.curation.models.edits import Edit, EditBatch
from apps.curation.models.selections import Selection

__all__ = ["Album", "DistinctTags", "Edit", "EditBatch", "Selection"]
