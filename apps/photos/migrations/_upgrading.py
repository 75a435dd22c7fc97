"""What the migrations from version 0.1.0 share. Like them, it never changes."""

import unicodedata


def tag_for(apps, name):
    key = unicodedata.normalize("NFC", name.casefold())
    return apps.get_model("photos", "Tag").objects.get_or_create(key=key, defaults={"name": name})[0]


def append_events(apps, events):
    """Nobody knows who could see the photo at the time, so only its owner is shown these steps."""
    counter = apps.get_model("photos", "Revision").objects.get_or_create(pk=1)[0]
    model = apps.get_model("photos", "Event")
    model.objects.bulk_create(
        model(revision=counter.number + at, was="private", now="private", **fields)
        for at, fields in enumerate(events, 1)
    )
    counter.number += len(events)
    counter.save()


def check_constraints(apps, editor):
    """PostgreSQL alters no table that has deferred checks waiting."""
    if editor.connection.vendor == "postgresql":
        editor.connection.check_constraints()
