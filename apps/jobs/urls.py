from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.jobs import api, views

pages = [
    path("jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/retry/", views.retry, name="retry-job"),
]

router = SimpleRouter()
router.register("jobs", api.JobViewSet)
endpoints = [path("status/", api.StatusView.as_view(), name="status"), *router.urls]
