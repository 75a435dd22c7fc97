from importlib import import_module

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import include, path, re_path
from django.utils.module_loading import module_has_submodule
from django.views.decorators.cache import cache_control
from django.views.generic import RedirectView, TemplateView
from django.views.i18n import JavaScriptCatalog
from drf_spectacular.views import SpectacularJSONAPIView

from apps.accounts.access import open_to_anyone
from apps.core.admin import no_such_page
from apps.core.api import unknown_endpoint

admin.autodiscover()
admin.site.unregister(Group)  # Roles replace Django's groups.
admin.site.site_header = admin.site.site_title = "tagsite"

# Each app's `urls` module lists its `pages` and its REST `endpoints`.
routes = [
    import_module(f"{app.name}.urls")
    for app in apps.get_app_configs()
    if app.name.startswith("apps.") and module_has_submodule(app.module, "urls")
]

script_messages = JavaScriptCatalog.as_view(packages=["apps.core"])
reference = TemplateView.as_view(template_name="server/rest_reference.html")

endpoints = [
    *(endpoint for app in routes for endpoint in app.endpoints),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", open_to_anyone(reference), name="docs"),
]

urlpatterns = [
    *(page for app in routes for page in app.pages),
    path("api/v1/", include((endpoints, "api"))),
    re_path(r"^api/", open_to_anyone(unknown_endpoint)),
    path(
        "messages.js",
        open_to_anyone(cache_control(max_age=600)(script_messages)),
        name="messages",
    ),
    # One sign-in page means one place where attempts are counted.
    path(
        "admin/login/",
        open_to_anyone(RedirectView.as_view(pattern_name="sign-in", query_string=True)),
    ),
    # Django's "view on site" redirect would tell an admin which private photos and cases exist.
    path("admin/r/<path:content_type_id>/<path:object_id>/", no_such_page),
    path("admin/", admin.site.urls),
]

handler500 = "apps.core.failures.server_error"
