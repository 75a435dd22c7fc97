from django.urls import include, path
from rest_framework.routers import SimpleRouter

from apps.ontologies.api import history as history_api
from apps.ontologies.api import terms
from apps.ontologies.api.ontologies import OntologyViewSet, UploadViewSet
from apps.ontologies.views import browse, edit, history, manage

# An id may be an IRI, with slashes of its own, so it always comes last.
ontology_pages = [
    path("", browse.overview, name="ontology"),
    path("search/", browse.search, name="search-terms"),
    path("branch/", browse.branch, name="ontology-branch"),
    path("terms/<path:code>/", browse.term, name="term"),
    path("add/", edit.add, name="add-term"),
    path("edit/<path:code>/", edit.edit, name="edit-term"),
    path("merge/<path:code>/", edit.merge, name="merge-term"),
    path("retire/<path:code>/", edit.retire, name="retire-term"),
    path("restore/<path:code>/", edit.restore, name="restore-term"),
    path("history/", history.history, name="ontology-history"),
    path("history/<int:revision>/", history.change, name="ontology-change"),
    path("files/", manage.files, name="ontology-files"),
    path("settings/", manage.settings, name="ontology-settings"),
    path("delete/", manage.delete, name="delete-ontology"),
]
pages = [
    path("ontologies/", manage.ontologies, name="ontologies"),
    path("ontologies/<slug:slug>/", include(ontology_pages)),
    path("ontology-uploads/<int:pk>/", manage.upload, name="ontology-upload"),
]

ontology_endpoints = [
    path("terms/", terms.TermsView.as_view(), name="ontology-terms"),
    path("terms/<path:code>/", terms.OneTermView.as_view(), name="ontology-term"),
    path("neighbourhoods/<path:code>/", terms.NeighbourhoodView.as_view()),
    path("merge/", terms.MergeView.as_view()),
    path("retire/", terms.RetireView.as_view()),
    path("restore/", terms.RestoreView.as_view()),
    path("changes/", history_api.ChangesView.as_view()),
    path("changes/<int:revision>/terms/", history_api.ChangedTermsView.as_view()),
    path("changes/<int:revision>/revert/", history_api.RevertView.as_view()),
]
router = SimpleRouter(use_regex_path=False)
router.register("ontologies", OntologyViewSet)
router.register("ontology-uploads", UploadViewSet, basename="ontology-upload")
endpoints = [path("ontologies/<slug:slug>/", include(ontology_endpoints)), *router.urls]
