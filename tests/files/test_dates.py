from datetime import datetime, timedelta

import pytest

from apps.core.errors import RefusedError
from apps.files import dates


@pytest.mark.parametrize(
    ("typed", "date"),
    {
        "1923": "1923", "1970": "1970", "June 1954": "1954-06", "jun. 1954": "1954-06",
        "1954-06": "1954-06", "6/1954": "1954-06", "c. 1890": "1890~", "circa 1890": "1890~",
        "ca.1890": "1890~", "[c1890]": "1890~", "1890?": "1890~", "1920s": "1920s",
        "1920’s": "1920s", "c. 1920s": "1920s", "12 June 1954": "1954-06-12",
        "1954-06-12": "1954-06-12", "13.6.1954": "1954-06-13", "": "",
        "1954-06-12 14:05": "1954-06-12T14:05:00", "June 12, 1954 2pm": "1954-06-12T14:00:00",
        "2024-06-30T14:05:09.5+02:00": "2024-06-30T14:05:09",
    }.items(),
)  # fmt: skip
def test_a_typed_date_is_as_exact_as_it_was_written(typed, date):
    assert dates.typed_date(typed) == date


@pytest.mark.parametrize(
    "typed",
    [
        "soon",
        "June",
        "1923s",
        "19233",
        "1954-13",
        "1954-02-30",
        "3/4/1954",
        "1920-1925",
        "1910-12s",
        "12-15 June 1954",
        "12 and 15 June 1954",
        "120654",
    ],
)
def test_a_typed_date_that_is_unclear_is_refused(typed):
    with pytest.raises(RefusedError, match="Write 2024-06-30"):
        dates.typed_date(typed)


@pytest.mark.parametrize(
    "date", ["1900-02", "2000-02", "1954-12", "1924", "1890~", "1900s", "1954-06-12"]
)
def test_a_vague_date_lasts_while_days_still_have_it(date):
    start = day = dates.start_of(date)
    while dates.date_at(day, dates.precision_of(date)) == date:
        day += timedelta(days=1)
    assert dates.seconds_in(date) == (day - start).total_seconds() > 0


@pytest.mark.parametrize(
    ("name", "date"),
    {
        "IMG-20190312-WA0004.jpg": "2019-03-12",
        "Screenshot_20210704-183015.png": "2021-07-04T18:30:15",
        "PXL_20210704_183015123.MP.jpg": "2021-07-04T18:30:15",
        "IMG20210704183015.jpg": "2021-07-04T18:30:15",
        "2021-07-04 18.30.15.jpg": "2021-07-04T18:30:15",
        "Screen Shot 2021-07-04 at 6.30.15\u202fPM.png": "2021-07-04T18:30:15",
        "1954_06_12 wedding.tif": "1954-06-12",
        "IMG_2020.HEIC": "", "scan 1968.jpg": "", "04-07-2021.jpg": "", "20191345.jpg": "",
        "20190312345_ab12cd34ef_o.jpg": "", "2011020312_ab12cd34ef.jpg": "", "af20190312be.jpg": "",
        "2019-03-12 to 2019-03-19.jpg": "", f"{datetime.now().year + 2}-01-02.jpg": "",
        "20110203_4f9a1c2b3d.jpg": "", "sunset_20110203_o.jpg": "",
        "IMG_12_03_2019_10_11_12.jpg": "", "Screenshot 3.12.2019.10.11.png": "",
        "12-Mar-2019-10-11-12.jpg": "", "March-12-2019-10-11-12.png": "",
        "pexels-ann-lee-19540612.jpg": "", "AdobeStock_20120511.jpeg": "",
        "10150123_20011203_n.jpg": "", "scan-12-2019-10-11.jpg": "2019-10-11",
        "Livestock 20120511.jpg": "2012-05-11", "14-05-33_2019-03-12.jpg": "2019-03-12",
    }.items(),
)  # fmt: skip
def test_only_a_clear_file_name_gives_a_date(name, date):
    assert dates.date_in_name(name) == date
