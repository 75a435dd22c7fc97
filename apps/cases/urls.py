from django.urls import include, path
from rest_framework.routers import SimpleRouter

from apps.cases.api import bases as bases_api
from apps.cases.api import cases as cases_api
from apps.cases.api import images as images_api
from apps.cases.api import similar as similar_api
from apps.cases.views import bases, cases, images, importing, model, quiz, similar

base_pages = [
    path("", cases.cases, name="casebase"),
    path("settings/", bases.settings, name="casebase-settings"),
    path("members/", bases.members, name="casebase-members"),
    path("delete/", bases.delete, name="delete-casebase"),
    path("import/", importing.import_table, name="import-cases"),
    path("similar/", similar.similar, name="similar-cases"),
    path("similar/image/", similar.query_image, name="query-image"),
    path("model/", model.model, name="case-model"),
    path("quiz/", quiz.start, name="case-quiz"),
    path("quiz/<int:pk>/", quiz.question, name="quiz-case"),
    path("new/", cases.edit, name="add-case"),
    path("<int:pk>/", cases.case, name="case"),
    path("<int:pk>/edit/", cases.edit, name="edit-case"),
    path("<int:pk>/delete/", cases.delete, name="delete-case"),
    path("<int:pk>/images/", images.upload, name="add-case-image"),
    path("images/<int:pk>/", images.image, name="case-image"),
]
pages = [
    path("cases/", bases.bases, name="casebases"),
    path("cases/<slug:slug>/", include(base_pages)),
]

base_endpoints = [
    path("members/", bases_api.MembersView.as_view()),
    path("members/<str:name>/", bases_api.MemberView.as_view()),
    path("cases/", cases_api.CasesView.as_view()),
    path("cases/<int:pk>/", cases_api.CaseView.as_view()),
    path("cases/<int:pk>/history/", cases_api.HistoryView.as_view()),
    path("cases/<int:pk>/images/", images_api.ImagesView.as_view(), name="case-images"),
    path("images/<int:pk>/", images_api.ImageView.as_view()),
    path("images/<int:pk>/confirm/", images_api.ConfirmView.as_view()),
    path("images/<int:pk>/black-out/", images_api.BlackOutView.as_view()),
    path("images/<int:pk>/preview/", images_api.PreviewView.as_view(), name="case-image-preview"),
    path("images/<int:pk>/pixels/", images_api.PixelsView.as_view(), name="case-image-pixels"),
    path("import/", cases_api.ImportView.as_view(), name="import-cases"),
    path("export/", cases_api.ExportView.as_view(), name="export-cases"),
    path("quiz/", cases_api.QuizView.as_view()),
    path("similar/", similar_api.SimilarView.as_view(), name="similar-cases"),
    path("model/", similar_api.ModelView.as_view()),
]
router = SimpleRouter(use_regex_path=False)
router.register("casebases", bases_api.CaseBaseViewSet, basename="casebase")
endpoints = [path("casebases/<slug:slug>/", include(base_endpoints)), *router.urls]
