from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.imports import api, views

pages = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:pk>/", views.report, name="import"),
    path("imports/<int:pk>/undo/", views.undo, name="undo-import"),
    path("imports/<int:pk>/share/", views.share, name="share-import"),
    path("imports/<int:pk>/confirm/", views.confirm, name="confirm-import"),
]

router = SimpleRouter(use_regex_path=False)
router.register("imports", api.ImportViewSet, basename="import")
endpoints = router.urls
