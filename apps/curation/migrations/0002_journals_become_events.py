from functools import cache, partial

from django.db import migrations, models

from apps.photos.migrations._upgrading import append_events, check_constraints, tag_for


def changes_in(note, photo, tag, aliases):
    """A journal holds only the difference in the tags, so it is laid over the photo's list."""
    changes = {name: note[name] for name in ["visibility"] if name in note}
    if "paths" in note:
        changes["keyword_paths"] = note["paths"]
    if "trashed" in note:
        changes["trashed"] = [moment or None for moment in note["trashed"]]
    if "added" in note:
        gone = {key for _at, key in note["removed"]} - set(note["added"])
        gone |= {aliases.get(key) for key in note["added"]}  # An added tag may have been renamed since.
        keys = photo.taggings.order_by("position").values_list("tag__key", flat=True)
        after = list(dict.fromkeys([*(key for key in keys if key not in gone), *note["added"]]))
        before = [key for key in after if key not in note["added"]]
        for at, key in note["removed"]:
            before.insert(at, key)
        changes["tags"] = [[tag(key).name for key in side] for side in (before, after)]
        changes["tag_ids"] = [[tag(key).pk for key in side] for side in (before, after)]
    return changes


def convert(apps, editor):
    tag, photos = cache(partial(tag_for, apps)), apps.get_model("photos", "Photo").objects
    aliases = dict(apps.get_model("photos", "TagRule").objects.filter(kind="alias").values_list("tag__key", "target__key"))
    for edit in apps.get_model("curation", "Edit").objects.order_by("id"):
        cause = "tag-rule" if edit.rules else "review" if edit.rejections else "bulk-edit"
        journals = (batch.journal for batch in edit.batches.filter(is_applied=True).iterator(1))
        about = {"actor_id": edit.actor_id, "at": edit.created, "cause": cause, "number": edit.pk}
        for journal in journals:
            append_events(apps, [
                {**about, "photo": photo, "owner_id": photo.owner_id, "version": journal[str(photo.pk)]["version"],
                 "changes": changes_in(journal[str(photo.pk)], photo, tag, aliases)}
                for photo in photos.filter(pk__in=list(journal))
            ])
        if (rejections := edit.rejections) and not edit.is_undone:
            sides = {pk: [[], [rejections["key"]]] for pk in rejections["made"]}
            sides |= {pk: [[rejections["key"]], []] for pk in rejections["lifted"]}
            append_events(apps, [
                {**about, "photo": photo, "owner_id": photo.owner_id, "version": 0, "changes": {"rejected_tags": sides[photo.pk]}}
                for photo in photos.filter(pk__in=sides)
            ])
            ids = b"".join(pk.to_bytes(8, "little") for pk in rejections["made"])
            edit.batches.create(photos=ids, counted=(made := len(rejections["made"])), is_applied=True)
            edit.count, edit.applied, edit.changed = (each + made for each in (edit.count, edit.applied, edit.changed))
        if old := edit.rules:
            edit.rules = {
                side: [[kind, tag(name).pk, tag(target).pk] for kind, name, target in old[side]] for side in ("added", "removed")
            } | {"names": [[tag(name).pk, name, tag(name).name] for name in filter(None, [old.get("spelling")])]}
        if replaced := edit.change.pop("replace_tags", None):
            edit.change |= {"add_tags": list(set(replaced.values())), "remove_tags": list(replaced)}
        edit.change = {name: value for name, value in edit.change.items() if name not in ("kept", "gains")}
        edit.save()
    kept = apps.get_model("curation", "KeptCopy").objects.values("photo")
    photos.filter(pk__in=kept).update(is_kept_copy=True)
    for pair in apps.get_model("curation", "DistinctTags").objects.all():
        pair.first_id, pair.second_id = sorted([tag(pair.first_key).pk, tag(pair.second_key).pk])
        pair.save()
    check_constraints(apps, editor)


def link(name, **options):
    return models.ForeignKey("photos.tag", models.PROTECT, related_name="+", db_index=name == "second", **options)


class Migration(migrations.Migration):
    dependencies = [("curation", "0001_initial"), ("photos", "0003_history_files_and_tag_identity")]

    operations = [
        migrations.RemoveConstraint("distincttags", "distinct_once"),
        *(migrations.RenameField("distincttags", name, f"{name}_key") for name in ["first", "second"]),
        *(migrations.AddField("distincttags", name, link(name, null=True)) for name in ["first", "second"]),
        migrations.RunPython(convert),
        *(migrations.RemoveField("distincttags", f"{name}_key") for name in ["first", "second"]),
        *(migrations.AlterField("distincttags", name, link(name)) for name in ["first", "second"]),
        migrations.AddConstraint("distincttags", models.UniqueConstraint(fields=["first", "second"], name="distinct_once")),
        migrations.RemoveField("edit", "rejections"),
        migrations.RemoveField("editbatch", "journal"),
        migrations.DeleteModel("KeptCopy"),
    ]
