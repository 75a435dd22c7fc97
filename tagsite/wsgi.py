import gc
import os

from django.core.wsgi import get_wsgi_application
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagsite.settings")
application = get_wsgi_application()

# By name, because apps can be imported only once Django is set up.
import_string("apps.jobs.registry.discover")()
import_string("apps.search.warming.warm_up")()
# Otherwise every full collection walks all that was imported, and holds up a request.
gc.collect()
gc.freeze()
