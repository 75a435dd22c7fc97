from collections.abc import Sequence

from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.api import EVERYWHERE
from apps.core.errors import RefusedError
from apps.photos.api.photos import PhotoViewSet
from apps.search import selectors
from apps.search.results import Hit, Sort


# The list is here because the index counts and pages a million photos ten times as fast as SQL.
class ListedPhotoViewSet(PhotoViewSet):
    def list(self, request: Request) -> Response:
        """The photos that you may see, the last added first. To narrow them, use `search/`."""
        if request.query_params.keys() - set(EVERYWHERE):
            raise RefusedError("This lists every photo. To narrow them, use search/?q=.")
        results = selectors.search(request.user, selectors.Asked(sort=Sort.ADDED))
        hits: Sequence[Hit] = self.paginate_queryset(results) or []  # type: ignore[arg-type]
        photos = self.get_serializer([hit.photo for hit in hits], many=True)
        return self.get_paginated_response(photos.data)
