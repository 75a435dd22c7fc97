from django.urls import path

from apps.search.api.results import RelatedView, SearchView
from apps.search.api.tags import RelatednessView, TagsView
from apps.search.views import browse, photo

pages = [
    path("", browse.browse, name="browse"),
    path("photos/<int:pk>/", photo.photo, name="photo"),
    path("photos/<int:pk>/related/", browse.related, name="related"),
]

endpoints = [
    path("search/", SearchView.as_view(), name="search"),
    path("photos/<int:pk>/related/", RelatedView.as_view(), name="related"),
    path("tags/", TagsView.as_view(), name="tags"),
    path("relatedness/", RelatednessView.as_view(), name="relatedness"),
]
