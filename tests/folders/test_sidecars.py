import json
import os
import subprocess

import pytest
from django.core.management import CommandError

from apps.jobs.scheduler import run_until_idle
from tests.support.folders import checksums, folder_command, keyworded
from tests.support.media import dng, xmp

LIGHTROOM = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
   xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
   xmp:Rating="2" xmp:Label="Red" crs:Exposure2012="+0.35" crs:CameraProfile="One&#xA;Two">
  <crs:ToneCurvePV2012><rdf:Seq><rdf:li>0, 0</rdf:li><rdf:li>255, 250</rdf:li></rdf:Seq>
  </crs:ToneCurvePV2012>
 </rdf:Description>
 <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
   xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
  <dc:title><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li><rdf:li xml:lang="de">Alt</rdf:li>
  </rdf:Alt></dc:title>
  <dc:subject><rdf:Bag><rdf:li>Birds</rdf:li><rdf:li>heron</rdf:li><rdf:li>wrong</rdf:li></rdf:Bag>
  </dc:subject>
  <lr:hierarchicalSubject><rdf:Bag><rdf:li>Birds|heron</rdf:li></rdf:Bag></lr:hierarchicalSubject>
 </rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def read_by_exiftool(path):
    answer = subprocess.run(
        ["exiftool", "-json", "-XMP:all", path], capture_output=True, check=True
    )
    return json.loads(answer.stdout)[0]


def edit(library, name, **values):
    assert library.owner.patch(f"photos/{library.ids()[name]}/", **values).status_code == 200
    run_until_idle()


def test_edits_reach_the_sidecar_and_all_else_in_it_stays(library):
    library.put("a.dng", dng())
    sidecar = library.put("a.xmp", LIGHTROOM)
    sidecar.chmod(0o640)
    pictures, before = checksums(library.root), read_by_exiftool(sidecar)
    library.link("--write-sidecars")
    run_until_idle()
    assert sidecar.read_bytes() == LIGHTROOM
    edit(library, "a.dng", tags=["heron", "Birds", "<R&D>"], title="New", rating=5)
    assert read_by_exiftool(sidecar) == before | {
        "Title": "New",
        "Rating": 5,
        "Subject": ["heron", "Birds", "<R&D>"],
        "HierarchicalSubject": ["Birds|heron", "<R&D>"],
        "TagsList": ["Birds/heron", "<R&D>"],
    }
    assert (checksums(library.root), sidecar.stat().st_mode & 0o777) == (pictures, 0o640)
    assert "0 updated" in library.scan()


def test_nothing_is_written_until_it_is_asked_for_and_then_only_for_edited_photos(library):
    library.put("a.jpg", keyworded("heron", "wrong")), library.put("b.jpg", keyworded("lake"))
    library.put("c.dng", dng())
    library.link()
    edit(library, "a.jpg", tags=["heron"])
    edit(library, "c.dng", visibility="private")
    assert len(list(library.root.iterdir())) == 3
    library.link("--write-sidecars")
    assert {path.name for path in library.root.glob("*.xmp")} == {"a.jpg.xmp", "c.xmp"}
    assert read_by_exiftool(library.root / "a.jpg.xmp")["Subject"] == "heron"
    library.scan()
    assert library.tags("a.jpg") == ["heron"]
    edit(library, "c.dng", visibility="shared")
    library.scan()
    assert library.photos("is:private") == {}


def test_a_change_that_no_scan_has_seen_is_not_overwritten(library):
    library.put("a.jpg"), library.put("a.jpg.xmp", xmp(dc_subject=["one", "two"]))
    library.link("--write-sidecars")
    run_until_idle()
    sidecar = library.put("a.jpg.xmp", xmp(dc_subject=["one", "theirs"]))
    edit(library, "a.jpg", tags=["one", "two", "ours"])
    assert (
        library.tags("a.jpg") == read_by_exiftool(sidecar)["Subject"] == ["one", "ours", "theirs"]
    )


def test_a_sidecar_of_two_photos_is_left_alone(library):
    library.put("a.jpg"), library.put("a.jpeg")
    shared = library.put("a.xmp", xmp(dc_subject=["both"]))
    library.link("--write-sidecars")
    edit(library, "a.jpg", tags=["both", "one"])
    library.scan()
    assert shared.read_bytes() == xmp(dc_subject=["both"])
    assert (library.tags("a.jpg"), library.tags("a.jpeg")) == (["both", "one"], ["both"])


def test_a_sidecar_that_cannot_be_written_is_kept_reported_and_tried_again(library):
    library.put("a.jpg")
    library.link("--write-sidecars")
    run_until_idle()
    sidecar = library.put("a.jpg.xmp", b"<half")
    edit(library, "a.jpg", tags=["ours"])
    assert sidecar.read_bytes() == b"<half"
    assert "1 with unwritten edits" in folder_command("list")
    with pytest.raises(CommandError):
        library.scan()
    sidecar.unlink()
    library.scan()
    assert read_by_exiftool(sidecar)["Subject"] == "ours"


def test_a_write_that_is_cut_off_leaves_the_old_sidecar_and_is_finished_later(library, monkeypatch):
    library.put("a.jpg")
    sidecar = library.put("a.jpg.xmp", LIGHTROOM)
    library.link()
    edit(library, "a.jpg", tags=["ours"])

    def die(handle):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(os, "fsync", die)
        library.link("--write-sidecars")
    assert sidecar.read_bytes() == LIGHTROOM
    library.scan()
    assert read_by_exiftool(sidecar)["Subject"] == "ours"


def test_an_edit_leaves_what_it_did_not_touch_even_where_the_files_disagree(library):
    library.put("a.jpg"), library.put("a.dng", dng())
    library.put("a.jpg.xmp", xmp(dc_title="One"))
    sidecar = library.put("a.dng.xmp", xmp(dc_title="Two", dc_subject=["x" * 300]))
    before = read_by_exiftool(sidecar)
    library.link("--write-sidecars")
    edit(library, "a.jpg", rating=5)
    assert read_by_exiftool(sidecar) == before | {"Rating": 5}


def test_both_sidecars_of_a_raw_keep_their_keywords(library):
    library.put("a.dng", dng()), library.put("a.dng.xmp", xmp(dc_subject=["lake"]))
    sidecar = library.put("a.xmp", LIGHTROOM)
    library.link("--write-sidecars")
    edit(library, "a.dng", tags=[*library.tags("a.dng"), "ours"])
    written = read_by_exiftool(sidecar)
    assert (written["Title"], "heron" in written["Subject"]) == ("Old", True)


def test_an_edit_does_not_reach_a_picture_that_has_taken_the_name(library):
    library.put("1.jpg"), library.put("2.jpg")
    library.put("2.jpg.xmp", xmp(dc_subject=["dog"]))
    library.link("--write-sidecars")
    run_until_idle()
    for old, new in [("1.jpg", "0.jpg"), ("2.jpg", "1.jpg"), ("2.jpg.xmp", "1.jpg.xmp")]:
        library.move(old, new)
    edit(library, "1.jpg", tags=["cat"])
    library.scan()
    for name, tag in [("0.jpg", "cat"), ("1.jpg", "dog")]:
        assert library.tags(name) == [read_by_exiftool(library.root / f"{name}.xmp")["Subject"]]
        assert library.tags(name) == [tag]


def test_keywords_past_the_sites_limits_are_not_cut_in_the_sidecar(library):
    library.put("a.jpg")
    sidecar = library.put("a.jpg.xmp", before := xmp(dc_subject=["long" * 60]))
    library.link("--write-sidecars")
    edit(library, "a.jpg", tags=[*library.tags("a.jpg"), "ours"])
    assert sidecar.read_bytes() == before
    assert "1 with unwritten edits" in folder_command("list")
