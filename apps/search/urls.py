from django.urls import path
from rest_framework.routers import SimpleRouter

from apps.search.api.overviews import FoldersView, MapView, TimelineView
from apps.search.api.photos import ListedPhotoViewSet
from apps.search.api.pictures import ByPictureView, PictureSearchStateView
from apps.search.api.results import RelatedView, SearchView
from apps.search.api.suggestions import DecisionsView, SuggestionsView
from apps.search.api.tags import RelatednessView, TagsView
from apps.search.views import browse, maps, photo, pictures

pages = [
    path("", browse.browse, name="browse"),
    path("photos/<int:pk>/", photo.photo, name="photo"),
    path("photos/<int:pk>/related/", browse.related, name="related"),
    path("photos/<int:pk>/suggestions/", pictures.decide, name="decide-suggestion"),
    path("by-picture/", pictures.by_picture, name="by-picture"),
    path("map/<int:zoom>/<int:x>/<int:y>.svg", maps.backdrop_tile, name="backdrop"),
]

router = SimpleRouter(use_regex_path=False)
router.register("photos", ListedPhotoViewSet, basename="photo")
endpoints = [
    *router.urls,
    path("search/", SearchView.as_view(), name="search"),
    path("search/timeline/", TimelineView.as_view(), name="timeline"),
    path("search/folders/", FoldersView.as_view(), name="folder-tree"),
    path("search/map/", MapView.as_view(), name="map"),
    path("photos/<int:pk>/related/", RelatedView.as_view(), name="related"),
    path("search/by-picture/", ByPictureView.as_view(), name="by-picture"),
    path("search/model/", PictureSearchStateView.as_view(), name="picture-model"),
    path("photos/<int:pk>/suggestions/", SuggestionsView.as_view(), name="suggestions"),
    path("suggestions/decisions/", DecisionsView.as_view(), name="decisions"),
    path("tags/", TagsView.as_view(), name="tags"),
    path("relatedness/", RelatednessView.as_view(), name="relatedness"),
]
