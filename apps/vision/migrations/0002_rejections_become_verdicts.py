from django.db import migrations

from apps.photos.migrations._upgrading import check_constraints, tag_for


def move(apps, editor):
    rejections, verdict = apps.get_model("vision", "Rejection").objects, apps.get_model("photos", "Verdict")
    for key in set(rejections.values_list("key", flat=True)):
        tag, photos = tag_for(apps, key), rejections.filter(key=key).values_list("photo", flat=True)
        verdict.objects.bulk_create(verdict(photo_id=pk, tag=tag, is_right=False) for pk in photos)
    check_constraints(apps, editor)


class Migration(migrations.Migration):
    dependencies = [("vision", "0001_initial"), ("photos", "0003_history_files_and_tag_identity")]

    operations = [migrations.RunPython(move), migrations.DeleteModel("Rejection")]
