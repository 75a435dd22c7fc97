import numpy as np
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.dicom import dicom_bytes

TABLE = """Case ID,Patient name,Patient,Finding,Outcome
first,Surname,A,powdery calcification; clustered,malignant
second,Surname,B,amorphous; heaped,benign
third,Surname,C,vascular,benign
"""
GREY_IN_THE_MIDDLE = """grey => {
  const canvas = document.querySelector("canvas");
  const [red] = canvas?.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data ?? [];
  return Math.abs(red - grey) <= 2;
}"""  # noqa: E501


def choose(page, label, data):
    file = {"name": "upload", "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label(label, exact=True).set_input_files(file)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def pick(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("option", name=text).first.click()


def drag_over_the_middle(page):
    page.locator("canvas").hover()
    box = page.locator("canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x - 30, y - 30)
    page.mouse.down()
    page.mouse.move(x + 30, y + 30)
    page.mouse.up()


def test_curate_a_term_import_cases_add_a_dicom_image_and_find_similar_cases(site, page):
    page.goto("/ontologies/breast-imaging/add/")
    page.get_by_label("Label", exact=True).fill("powdery calcification")
    pick(page, "Parents", "amorphous")
    press(page, "Save")
    expect(page.get_by_role("heading", name="powdery calcification")).to_be_visible()

    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_label("Title").fill("Teaching file")
    page.get_by_label("Short name").fill("teaching")
    press(page, "Create")
    page.get_by_role("link", name="Import a table").click()
    choose(page, "Table", TABLE.encode())
    expect(page.get_by_label("Use of patient name")).to_have_value("ignore")
    page.get_by_label("Use of finding").select_option("terms")
    pick(page, "Meaning of heaped", "grouped")
    assert_accessible(page)
    press(page, "Import")
    expect(page.get_by_text("3 cases added")).to_be_visible()
    expect(page.get_by_text("amorphous calcification · grouped distribution")).to_be_visible()

    page.get_by_role("link", name="first").click()
    pixels = np.full((200, 200), 1000)
    pixels[0, :2] = 0, 4000
    choose(page, "DICOM, PNG, JPEG or TIFF", dicom_bytes(pixels))
    press(page, "Add images")
    page.wait_for_function(GREY_IN_THE_MIDDLE, arg=64)
    page.get_by_role("slider", name="Level").fill("16384")
    page.wait_for_function(GREY_IN_THE_MIDDLE, arg=128)
    assert_accessible(page)
    page.get_by_label("Mark an area").check()
    drag_over_the_middle(page)
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        press(page, "Black out")
    expect(page.locator("canvas")).to_be_visible()
    page.wait_for_function(GREY_IN_THE_MIDDLE, arg=0)
    with page.expect_navigation():
        press(page, "It does not identify the patient")
    assert site.api.get("casebases/teaching/images/1/pixels/").content[-2:] != b"\0\0"

    site.wait_until_idle()
    page.get_by_role("link", name="Similar cases").click()
    pick(page, "Terms", "powdery")
    press(page, "Find similar cases")
    results = page.locator(".results > li")
    expect(results.nth(0)).to_contain_text("first")
    expect(results.nth(1)).to_contain_text("powdery calcification → amorphous calcification")
    expect(page.get_by_text("never a patient's clinical risk")).to_be_visible()
    assert_accessible(page)
    page.get_by_text("Search with an image").click()
    choose(page, "An image, which is not stored", dicom_bytes(pixels))
    page.wait_for_function(GREY_IN_THE_MIDDLE, arg=64)
    drag_over_the_middle(page)
    expect(page.get_by_label("Width")).not_to_have_value("")
    assert_accessible(page)
    page.get_by_role("link", name="Model").click()
    expect(page.get_by_text("by junction tree")).to_be_visible()
    assert_accessible(page)

    page.go_back()
    page.get_by_label("Put second in the lesson").check()
    press(page, "Start a lesson")
    expect(page.get_by_text("Case 1 of 1.")).to_be_visible()
    page.get_by_role("link", name="Reveal the answer").click()
    expect(page.get_by_text("benign")).to_be_visible()
