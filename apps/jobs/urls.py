from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.jobs import api, views

pages = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/retry/", views.retry, name="retry-job"),
]

router = SimpleRouter(use_regex_path=False)
router.register("jobs", api.JobViewSet, basename="job")
endpoints = [path("status/", api.StatusView.as_view(), name="status"), *router.urls]
