from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.concepts import api, views

pages = [
    path("concepts/", views.net_map, name="concepts"),
    path("concepts/clusters/", views.clusters, name="concept-clusters"),
    path("concepts/list/", views.net_list, name="concept-list"),
    path("concepts/concept/", views.concept, name="concept"),
    path("concepts/pair/", views.pair, name="concept-pair"),
    path("doubtful-tags/", views.doubtful_tags, name="doubtful-tags"),
    path("doubtful-tags/<int:pk>/", views.settle_doubt, name="settle-doubt"),
]

router = SimpleRouter(use_regex_path=False)
router.register("concepts/doubts", api.DoubtViewSet, basename="doubt")
endpoints = [
    path("concepts/net/", api.NetView.as_view(), name="concept-net"),
    *(
        path(f"concepts/net/{kind}/", api.ExportView.as_view(extension=kind), name=f"net-{kind}")
        for kind in api.EXPORTS
    ),
    path("concepts/concept/", api.ConceptView.as_view(), name="concept"),
    path("concepts/pair/", api.PairView.as_view(), name="concept-pair"),
    *router.urls,
]
