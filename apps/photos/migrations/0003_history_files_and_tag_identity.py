from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from apps.photos.migrations._upgrading import check_constraints, tag_for

MEMBER = settings.AUTH_USER_MODEL
ROLES = [("main", "Main"), ("raw", "Raw"), ("motion", "Motion"), ("sidecar", "Sidecar")]
CAUSES = [
    ("upload", "upload"), ("edit", "edit"), ("bulk-edit", "bulk edit"), ("review", "review"),
    ("tag-rule", "change to the site's tags"), ("import", "import"), ("undo", "undo"),
]


def serial():
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def fill(apps, editor):
    """Give each photo its file and its first event, and each rule its tags."""
    photos = apps.get_model("photos", "Photo").objects
    counter = apps.get_model("photos", "Revision").objects.get_or_create(pk=1)[0]
    editor.execute(
        "INSERT INTO photos_photofile (photo_id, role, sha256, byte_size)"
        " SELECT id, 'main', sha256, byte_size FROM photos_photo"
    )
    editor.execute(
        'INSERT INTO photos_event (revision, photo_id, owner_id, actor_id, "at", cause, changes, version, was, "now")'
        " SELECT id + %s, id, owner_id, owner_id, added, 'upload', '{}', version, '',"
        " CASE WHEN trashed IS NULL THEN visibility ELSE '' END FROM photos_photo",
        [counter.number],
    )
    counter.number += photos.aggregate(last=models.Max("id", default=0))["last"]
    counter.by_field = {"added": counter.number}
    counter.save()
    shared = photos.filter(trashed=None).exclude(visibility="private")
    for rule in apps.get_model("photos", "TagRule").objects.all():
        rule.tag, rule.target = tag_for(apps, rule.name), tag_for(apps, rule.target_name)
        rule.is_paused = rule.was_shared and not shared.filter(taggings__tag=rule.target).exists()
        rule.save()
        for tag, name in [(rule.tag, rule.name), (rule.target, rule.target_name)]:
            # The tag's own spelling may have come from someone's private photo.
            if not (rule.is_paused or shared.filter(taggings__tag=tag).exists()):
                tag.name = name
                tag.save()


class Migration(migrations.Migration):
    dependencies = [("photos", "0002_removal"), migrations.swappable_dependency(MEMBER)]

    operations = [
        migrations.CreateModel("Event", [
            ("revision", models.BigIntegerField(primary_key=True, serialize=False)),
            ("photo", models.ForeignKey("photos.photo", models.DO_NOTHING, db_constraint=False, related_name="+")),
            ("owner", models.ForeignKey(MEMBER, models.PROTECT, related_name="+", db_index=False)),
            ("actor", models.ForeignKey(MEMBER, models.PROTECT, null=True, related_name="+", db_index=False)),
            ("at", models.DateTimeField(default=timezone.now)),
            ("cause", models.CharField(max_length=10, choices=CAUSES)),
            ("number", models.BigIntegerField(null=True, db_index=True)),
            ("changes", models.JSONField(default=dict)),
            ("version", models.PositiveIntegerField()),
            ("was", models.CharField(max_length=10, blank=True)),
            ("now", models.CharField(max_length=10, blank=True)),
            ("undone_by", models.BigIntegerField(null=True)),
        ]),
        migrations.CreateModel("PhotoFile", [
            serial(),
            ("photo", models.ForeignKey("photos.photo", models.CASCADE, related_name="files")),
            ("role", models.CharField(max_length=10, choices=ROLES)),
            ("sha256", models.CharField(max_length=64, db_index=True)),
            ("byte_size", models.BigIntegerField()),
        ], {"constraints": [models.UniqueConstraint(fields=["photo"], condition=models.Q(role="main"), name="one_main_file")]}),
        migrations.CreateModel("Spelling", [
            serial(),
            ("tag", models.ForeignKey("photos.tag", models.CASCADE, related_name="+", db_index=False)),
            ("member", models.ForeignKey(MEMBER, models.CASCADE, related_name="+")),
            ("name", models.TextField()),
        ], {"constraints": [models.UniqueConstraint(fields=["tag", "member"], name="spelt_once")]}),
        migrations.CreateModel("Verdict", [
            serial(),
            ("photo", models.ForeignKey("photos.photo", models.CASCADE, related_name="+", db_index=False)),
            ("tag", models.ForeignKey("photos.tag", models.PROTECT, related_name="+")),
            ("is_right", models.BooleanField()),
        ], {"constraints": [models.UniqueConstraint(fields=["photo", "tag", "is_right"], name="judged_once")]}),
        migrations.AddField("revision", "by_field", models.JSONField(default=dict)),
        migrations.RemoveConstraint("tagrule", "ruled_once"),
        migrations.AlterModelOptions("tagrule", {}),
        migrations.RenameField("tagrule", "target", "target_name"),
        migrations.AddField("tagrule", "tag", models.ForeignKey("photos.tag", models.PROTECT, null=True, related_name="rules")),
        migrations.AddField("tagrule", "target", models.ForeignKey("photos.tag", models.PROTECT, null=True, related_name="+")),
        migrations.AddField("tagrule", "is_paused", models.BooleanField(default=False)),
        migrations.RunPython(fill),
        migrations.RunPython(check_constraints),
        *(migrations.RemoveField("tagrule", name) for name in ["name", "key", "target_name", "target_key", "was_shared"]),
        migrations.AlterField("tagrule", "tag", models.ForeignKey("photos.tag", models.PROTECT, related_name="rules")),
        migrations.AlterField("tagrule", "target", models.ForeignKey("photos.tag", models.PROTECT, related_name="+")),
        migrations.AddConstraint("tagrule", models.UniqueConstraint(fields=["tag", "target"], name="ruled_once")),
        migrations.DeleteModel("Change"),
        migrations.RemoveConstraint("photo", "one_copy_each"),
        migrations.RemoveField("photo", "byte_size"),
        migrations.RenameField("photo", "sha256", "rendition_key"),
        migrations.AlterField("photo", "rendition_key", models.CharField(max_length=64, db_index=True)),
        *(migrations.AlterField("photo", name, models.CharField(max_length=2000, blank=True)) for name in ["creator", "copyright"]),
        migrations.AddField("photo", "is_kept_copy", models.BooleanField(default=False)),
        migrations.AddIndex("photo", models.Index(fields=["id"], condition=models.Q(is_kept_copy=True), name="kept_copies")),
    ]
