from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.curation.api import review as review_api
from apps.curation.api.albums import AlbumPhotosView, AlbumViewSet
from apps.curation.api.edits import BulkEditViewSet
from apps.curation.api.pairs import PairViewSet
from apps.curation.api.selections import DownloadView, SelectionViewSet
from apps.curation.api.tags import TagRuleViewSet, TidyTagsViewSet
from apps.curation.views import albums, edits, pairs, review, selections, tags

pages = [
    path("review/", review.review_tag, name="review-tag"),
    path("near-duplicates/", review.duplicates, name="near-duplicates"),
    path("pairs/", pairs.pairs, name="pairs"),
    path("selections/", selections.select, name="select"),
    path("selections/<int:pk>/", selections.selection, name="selection"),
    path("edits/", edits.history, name="bulk-edits"),
    path("edits/<int:pk>/", edits.edit, name="bulk-edit"),
    path("albums/", albums.albums, name="albums"),
    path("albums/new/", albums.save, name="new-album"),
    path("albums/<int:pk>/", albums.album, name="album"),
    path("albums/<int:pk>/save/", albums.save, name="save-album"),
    path("albums/<int:pk>/delete/", albums.delete, name="delete-album"),
    path("tags/", tags.tags, name="tags"),
    path("tags/tag/", tags.tag, name="tag"),
    path("tags/duplicates/", tags.duplicates, name="duplicate-tags"),
    path("tags/duplicates/again/", tags.propose_again, name="propose-tags-again"),
    path("tags/rules/", tags.rules, name="tag-rules"),
    path("tags/rules/<int:pk>/remove/", tags.remove_rule, name="remove-tag-rule"),
]

router = SimpleRouter(use_regex_path=False)
router.register("selections", SelectionViewSet, basename="selection")
router.register("bulk-edits", BulkEditViewSet, basename="edit")
router.register("albums", AlbumViewSet, basename="album")
router.register("pairs", PairViewSet, basename="pair")
router.register("tags", TidyTagsViewSet, basename="tidy-tags")
router.register("tag-rules", TagRuleViewSet, basename="tagrule")
endpoints = [
    path("review/", review_api.ReviewView.as_view(), name="review"),
    path("near-duplicates/", review_api.NearDuplicatesView.as_view(), name="near-duplicates"),
    path("download/", DownloadView.as_view(), name="download"),
    path("albums/<int:pk>/photos/", AlbumPhotosView.as_view(), name="album-photos"),
    *router.urls,
]
