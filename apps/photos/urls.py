from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.photos.api.changes import ChangesView
from apps.photos.api.files import FileView, OriginalView, PlaybackView, RenditionView
from apps.photos.api.trash import TrashViewSet
from apps.photos.renditions import Rendition
from apps.photos.views import edit, history, shots, trash, upload

pages = [
    path("upload/", upload.upload, name="upload"),
    path("photos/<int:pk>/edit/", edit.edit, name="edit-photo"),
    path("photos/<int:pk>/delete/", trash.delete, name="delete-photo"),
    path("photos/<int:pk>/history/", history.steps, name="photo-history"),
    path("photos/<int:pk>/history/<int:revision>/undo/", history.undo, name="undo-step"),
    path("photos/<int:pk>/split/", shots.split, name="split-photo"),
    path("photos/join/", shots.join, name="join-photos"),
    path("trash/", trash.trash, name="trash"),
    path("trash/empty/", trash.empty, name="empty-trash"),
    path("trash/<int:pk>/restore/", trash.restore, name="restore-photo"),
    path("trash/<int:pk>/purge/", trash.purge, name="purge-photo"),
]

router = SimpleRouter(use_regex_path=False)
router.register("trash", TrashViewSet, basename="trash")
endpoints = [
    path("photos/<int:pk>/thumbnail/", RenditionView.as_view(), name="thumbnail"),
    path(
        "photos/<int:pk>/preview/",
        RenditionView.as_view(rendition=Rendition.PREVIEW),
        name="preview",
    ),
    path("photos/<int:pk>/original/", OriginalView.as_view(), name="original"),
    path("photos/<int:pk>/files/<int:file>/", FileView.as_view(), name="file"),
    path("photos/<int:pk>/playback/", PlaybackView.as_view(), name="playback"),
    path("changes/", ChangesView.as_view(), name="changes"),
    *router.urls,
]
