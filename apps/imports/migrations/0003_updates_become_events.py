from django.db import migrations

from apps.photos.migrations._upgrading import append_events, tag_for


def copy(apps, editor):
    for record in apps.get_model("imports", "Import").objects.exclude(state="undone").order_by("id"):
        events = []
        lines = record.lines.filter(outcome="updated", photo__isnull=False).select_related("photo")
        for line in [] if record.options.get("dry_run") else lines:
            changes = dict(line.changes)
            if "tags" in changes:
                changes["tag_ids"] = [[tag_for(apps, name).pk for name in side] for side in changes["tags"]]
            events.append({
                "photo": line.photo, "owner_id": record.owner_id, "actor_id": record.owner_id, "at": record.active,
                "cause": "import", "number": record.pk, "changes": changes, "version": 0,
            })
        append_events(apps, events)


class Migration(migrations.Migration):
    dependencies = [("imports", "0002_import_notes"), ("photos", "0003_history_files_and_tag_identity")]

    operations = [
        migrations.RunPython(copy),
        migrations.RenameField("source", "said", "metadata"),
        migrations.RenameModel("Source", "KnownFile"),
    ]
