"""What Prometheus reads. Requests are this process's; jobs and models are the whole site's."""

import shutil
from collections.abc import Iterator
from itertools import product

from django.conf import settings
from django.db.models import Count, Max, Min
from django.utils import timezone
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from apps.jobs.models import Job, Publication, Status
from apps.jobs.registry import TASKS, Queue

REGISTRY = CollectorRegistry()
REQUESTS = Counter(
    "tagsite_requests", "Requests answered", ["route", "method", "status"], registry=REGISTRY
)
REQUEST_SECONDS = Histogram(
    "tagsite_request_seconds", "Time taken to answer", ["route"], registry=REGISTRY
)


class SiteCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from (_jobs(), _longest_waits(), _publications())
        free = shutil.disk_usage(settings.HOME).free
        yield GaugeMetricFamily("tagsite_disk_free_bytes", "Room in the data folder", value=free)


def _jobs() -> GaugeMetricFamily:
    gauge = GaugeMetricFamily("tagsite_jobs", "Jobs that are not done", labels=["queue", "status"])
    statuses = [Status.QUEUED.value, Status.RUNNING.value, Status.FAILED.value]
    sizes = dict.fromkeys(product(map(str, Queue), statuses), 0)
    jobs = Job.objects.filter(status__in=statuses, task__in=TASKS).order_by()
    for task, status, size in jobs.values_list("task", "status").annotate(Count("pk")):
        sizes[TASKS[task].queue, status] += size
    for labels, size in sizes.items():
        gauge.add_metric(labels, size)
    return gauge


def _longest_waits() -> GaugeMetricFamily:
    meaning = "How long the oldest due job has waited"
    gauge = GaugeMetricFamily("tagsite_job_wait_seconds", meaning, labels=["queue"])
    now, waits = timezone.now(), dict.fromkeys(Queue, 0.0)
    waiting = Job.objects.filter(status=Status.QUEUED, task__in=TASKS).order_by()
    for task, due in waiting.values_list("task").annotate(Min("due")):
        queue = TASKS[task].queue
        waits[queue] = max(waits[queue], (now - due).total_seconds())
    for queue, seconds in waits.items():
        gauge.add_metric([queue], seconds)
    return gauge


def _publications() -> GaugeMetricFamily:
    meaning = "When a model was last published"
    gauge = GaugeMetricFamily("tagsite_model_published_seconds", meaning, labels=["model"])
    for name, created in Publication.objects.values_list("name").annotate(Max("created")):
        gauge.add_metric([name], created.timestamp())
    return gauge


REGISTRY.register(SiteCollector())
ProcessCollector(registry=REGISTRY)
