"""Tar archives, and names in a zip that are not UTF-8."""

import gzip
import io
import tarfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.jobs import scheduler
from tests.support.files import picture
from tests.support.media import xmp, zipped


def tarred(files, links=()):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for name, target in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)
    return data.getvalue()


def zipped_in(code_page, name):
    stand_in = b"x" * len(name.encode(code_page))
    return zipped({stand_in.decode(): picture()}).replace(stand_in, name.encode(code_page))


@pytest.mark.parametrize("name", ["a.tar", "a.tgz", "a.TAR.GZ"])
def test_a_tar_is_read_like_a_folder_and_never_by_the_names_inside(folder, tmp_path, name):
    outside, inside = tmp_path / "outside.jpg", picture()
    outside.write_bytes(picture())
    files = {"./x/é.jpg": picture(), "x/é.xmp": xmp(dc_subject=["cat"]), str(outside): inside}
    data = tarred(files, links=[("link.jpg", str(outside))])
    folder.write({name: data if name == "a.tar" else gzip.compress(data)}).run(expect="2 added")
    assert folder.field("tags") == {"é.jpg": ["cat"], "outside.jpg": []}
    assert folder.owner.api.get(folder.field("original")["outside.jpg"]).getvalue() == inside
    folder.run(expect="2 already there")


def test_a_tar_that_is_cut_short_or_unpacks_too_far_is_refused(folder, monkeypatch):
    monkeypatch.setattr("apps.files.archives.ALWAYS_UNPACKED_BYTES", 2**20)
    whole = tarred({"a.jpg": picture()})
    bomb = gzip.compress(tarred({"a.jpg": bytes(2**23)}))
    files = {"a.tar": whole[:700], "b.tgz": gzip.compress(whole)[:-30], "c.tgz": bomb}
    result = folder.write(files).run(expect="3 failed")
    assert (result.text.count("not a whole tar"), result.text.count("100 times")) == (2, 1)


def test_what_a_tgz_holds_besides_files_counts_towards_the_limit(folder, monkeypatch):
    monkeypatch.setattr("apps.files.archives.ALWAYS_UNPACKED_BYTES", 2**20)
    padded = gzip.compress(tarred({}) + bytes(600_000))
    result = folder.write({"a.zip": zipped({"a.tgz": padded, "b.tgz": padded})}).run()
    assert "100 times" in result.text


def test_the_code_page_of_a_zip_can_be_named(folder):
    folder.write({"a.zip": zipped_in("cp866", "Ваня.jpg")})
    assert "not a code page" in folder.run("--code-page", "rot13").text
    folder.run("--code-page", "866")
    archive = SimpleUploadedFile("b.zip", zipped_in("gbk", "长城.jpg"))
    folder.owner.api.post("/api/v1/imports/", {"file": archive, "code_page": "GBK"})
    archive = SimpleUploadedFile("c.zip", zipped_in("cp949", "서울.jpg"))
    folder.owner.pages.post("/imports/", {"file": archive, "code_page": "cp949"})
    scheduler.run_until_idle()
    assert folder.photos().keys() == {"Ваня.jpg", "长城.jpg", "서울.jpg"}


def test_japanese_and_western_names_need_no_code_page(folder):
    names = {"cp932": "夏のおもいで.jpg", "cp850": "château été.jpg"}
    folder.write({f"{page}.zip": zipped_in(page, name) for page, name in names.items()}).run()
    assert folder.photos().keys() == set(names.values())
