import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import kombu
import pytest
from django.db import connection
from django.utils import timezone

from apps.accounts.services import add_member
from apps.jobs import broker, embedded, scheduler
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS, Queue, task
from apps.jobs.running import report_progress, run_job
from apps.jobs.services import enqueue


@pytest.fixture
def declare(db):
    scheduler.run_until_idle()
    yield lambda run, **options: task("test", label="Test", queue=Queue.BULK, **options)(run)
    del TASKS["test"]


def test_a_burst_of_requests_and_a_repeated_message_run_once(declare):
    runs = []
    note = declare(lambda number: runs.append(number))
    job = enqueue(note, number=1)
    assert enqueue(note, number=1) == job
    run_job(job.pk)
    run_job(job.pk)
    assert runs == [1]


def test_a_job_that_keeps_failing_stops_shows_its_cause_and_can_be_retried(declare, admin, other):
    divisors = [1, 0, 0, 0]
    job = enqueue(declare(lambda: 1 / divisors.pop()))
    scheduler.run_until_idle()
    assert admin.get("status/").json() == {"jobs_pending": 0, "jobs_failed": 1}
    assert "division by zero" in admin.pages.get("/jobs/").text
    assert "division by zero" not in other.pages.get("/jobs/").text
    assert other.post(f"jobs/{job.pk}/retry/").status_code == 403
    admin.post(f"jobs/{job.pk}/retry/")
    scheduler.run_until_idle()
    assert admin.get(f"jobs/{job.pk}/").json()["status"] == "done"


def test_a_dead_workers_job_is_queued_again(declare):
    job = enqueue(declare(lambda: None))
    long_ago = timezone.now() - timedelta(minutes=5)
    Job.objects.filter(pk=job.pk).update(
        status=Status.RUNNING, attempts=1, started=long_ago, heartbeat=long_ago
    )
    scheduler.recover_stalled_jobs()
    job.refresh_from_db()
    assert job.status == Status.QUEUED


def test_lost_messages_are_sent_again_without_flooding_the_broker(declare, monkeypatch):
    note, sent = declare(lambda number: None), []
    jobs = [enqueue(note, number=number).pk for number in range(30)]
    Job.objects.update(sent=timezone.now() - timedelta(hours=1))
    monkeypatch.setattr(broker, "wake_worker", lambda job, queue: sent.append(job))
    scheduler.send_waiting_jobs()
    scheduler.send_waiting_jobs()
    assert sent == jobs[: scheduler.FRONT_OF_THE_LINE]
    for job in sent:  # which grows as the line moves up
        run_job(job)
        scheduler.send_waiting_jobs()
    assert sent == jobs


def test_a_due_learner_counts_as_pending_before_it_is_queued(declare, owner):
    unlearnt = [1]
    declare(unlearnt.clear, is_due=lambda: bool(unlearnt))
    assert owner.get("status/").json()["jobs_pending"] == 1
    scheduler.run_until_idle()
    assert owner.get("status/").json()["jobs_pending"] == 0


def test_a_members_job_is_theirs_alone(declare, owner, admin):
    job = enqueue(declare(lambda: None), owner=owner.member)
    assert owner.get(f"jobs/{job.pk}/").status_code == 200
    assert admin.get(f"jobs/{job.pk}/").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_an_idle_scheduler_asks_no_learner_until_someone_writes(declare):
    asked = []
    declare(lambda: None, is_due=lambda: asked.append(1))
    sweeping = scheduler.Scheduler()
    sweeping.sweep()
    scheduler.run_until_idle()  # the upkeep that it queued
    sweeping.sweep()
    asked.clear()
    for _ in range(5):
        sweeping.sweep()
    # On PostgreSQL, a write to any database of the server ends the rest.
    assert not asked or connection.vendor == "postgresql"

    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(add_member, name="ann").result()
        elsewhere.submit(lambda: connection.close()).result()
    sweeping.sweep()
    assert asked


def test_an_idle_worker_of_the_embedded_broker_still_gets_the_next_message(settings, tmp_path):
    file = settings.EMBEDDED_BROKER_FILE = tmp_path / "broker.sqlite3"
    embedded.set_up()
    with kombu.Connection(f"sqla+sqlite:///{file}") as line, line.SimpleQueue("q") as queue:
        os.utime(file, (0, 0))
        for _ in range(2):
            with pytest.raises(queue.Empty):
                queue.get_nowait()
        queue.put("wake")
        assert queue.get_nowait().payload == "wake"


def test_the_sites_finished_jobs_are_listed_once_and_without_their_size(declare, other):
    note = declare(lambda number: report_progress(1234, 1234))
    jobs = [enqueue(note, number=number).pk for number in range(3)]
    scheduler.run_until_idle()
    (listed,) = [job for job in other.get("jobs/").json()["results"] if job["task"] == "test"]
    assert (listed["id"], listed["percent_done"]) == (jobs[-1], 100)
    assert 1234 not in other.get(f"jobs/{jobs[0]}/").json().values()
