from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.counts import api, views

pages = [
    path("page-counts/", views.overview, name="page-counts"),
    path("page-counts/sources/<slug:name>/", views.configure, name="configure-source"),
    path("page-counts/samples/", views.request_samples, name="request-samples"),
    path("page-counts/samples/<int:pk>/", views.samples, name="samples"),
    path("page-counts/samples/<int:pk>/remove/", views.remove_samples, name="remove-samples"),
]

router = SimpleRouter(use_regex_path=False)
router.register("count-sources", api.CountSourceViewSet, basename="count-source")
router.register("sample-sets", api.SampleSetViewSet, basename="sampleset")
endpoints = [
    path("samples/<int:pk>/picture/", api.SamplePictureView.as_view(), name="sample"),
    *router.urls,
]
