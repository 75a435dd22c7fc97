from django.db import migrations

from apps.photos.migrations._upgrading import check_constraints

MOVE = "INSERT INTO photos_verdict (photo_id, tag_id, is_right) SELECT photo_id, tag_id, true FROM concepts_kepttag"


class Migration(migrations.Migration):
    dependencies = [("concepts", "0001_initial"), ("photos", "0003_history_files_and_tag_identity")]

    operations = [migrations.RunSQL(MOVE), migrations.RunPython(check_constraints), migrations.DeleteModel("KeptTag")]
