from celery import Celery

app = Celery("tagsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
