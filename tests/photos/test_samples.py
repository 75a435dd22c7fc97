import json
import unicodedata

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.files import shared


def test_every_real_sample_is_read_right_by_upload(owner):
    folder = shared("samples")
    for sample in json.loads((folder / "expected.json").read_text()):
        path = folder / sample["file"]
        sidecars = [path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")]
        sidecar = next((sidecar for sidecar in sidecars if sidecar.exists()), None)
        beside = {"sidecar": SimpleUploadedFile("a.xmp", sidecar.read_bytes())} if sidecar else {}
        photo = owner.send_file(path.read_bytes(), path.name, **beside).json()
        paths = [[tag] if tag == "f/2.8" else tag.split("/") for tag in sample["tags"]]
        tags = dict.fromkeys(level for levels in paths for level in reversed(levels))
        assert photo["filename"] == unicodedata.normalize("NFC", sample["file"])
        assert photo["tags"] == list(tags), path.name
        assert photo["keyword_paths"] == [levels for levels in paths if len(levels) > 1]
        assert (photo["title"] or None) == sample["title"], path.name
        for field in ("width", "height", "taken"):
            assert photo[field] == sample[field], path.name
        assert bool(photo["note"]) == (path.name == "truncated.jpg"), path.name
