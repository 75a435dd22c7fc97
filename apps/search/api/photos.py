from typing import Any

from apps.accounts.endpoints import operation
from apps.core.api import EVERYWHERE
from apps.core.errors import RefusedError
from apps.photos.api.photos import PhotoViewSet
from apps.photos.serializers import PhotoSerializer
from apps.search import selectors
from apps.search.results import Results, Sort


# The list is here because the index counts and pages a million photos ten times as fast as SQL.
class ListedPhotoViewSet(PhotoViewSet):
    @operation(PhotoSerializer, many=True)
    def list(self) -> Results:
        """The photos that you may see, the last added first. To narrow them, use `search/`."""
        if self.request.query_params.keys() - set(EVERYWHERE):
            raise RefusedError("This lists every photo. To narrow them, use search/?q=.")
        return selectors.search(self.request.user, selectors.SearchParams(sort=Sort.ADDED))

    def paginate_queryset(self, rows: Any) -> Any:
        page: Any = super().paginate_queryset(rows)
        return [hit.photo for hit in page] if isinstance(rows, Results) else page
