from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.folders import api, views

pages = [
    path("linked-folders/", views.folders, name="linked-folders"),
    path("linked-folders/<int:pk>/problems/", views.problems, name="folder-problems"),
    path("linked-folders/<int:pk>/scan/", views.scan, name="scan-folder"),
    path("linked-folders/<int:pk>/sidecars/", views.sidecars, name="folder-sidecars"),
    path("linked-folders/<int:pk>/unlink/", views.unlink, name="unlink-folder"),
]

router = SimpleRouter(use_regex_path=False)
router.register("linked-folders", api.LinkedFolderViewSet, basename="linked-folder")
endpoints = router.urls
