from playwright.sync_api import expect

from tests.ontologies.samples import ANIMALS, released
from tests.support.browser import assert_accessible


def choose_file(page, text):
    file = {"name": "animals.obo", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("File").set_input_files(file)


def pick(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("option", name=text).first.click()


def test_an_admin_imports_curates_reverts_and_loads_a_release(page):
    page.goto("/ontologies/")
    page.get_by_label("Short name").fill("animals")
    choose_file(page, ANIMALS)
    page.get_by_role("button", name="Add ontology").click()
    page.get_by_role("link", name="Browse the terms").click()

    tree = page.get_by_role("navigation", name="Tree")
    tree.get_by_role("button", name="Terms under mammal").click()
    tree.get_by_role("link", name="dog").click()
    expect(page.locator(".diagram").get_by_role("link", name="puppy")).to_be_visible()
    assert_accessible(page)

    usual = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 2000})
    page.reload()
    expect(page.locator(".diagram .centre")).to_be_in_viewport(ratio=1)
    page.set_viewport_size(usual)

    page.get_by_role("link", name="Edit or move").click()
    page.get_by_label("Label", exact=True).fill("hound")
    pick(page, "Parents", "puppy")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("cycle: hound → puppy → hound")
    assert_accessible(page)
    page.get_by_role("button", name="Remove puppy").click()
    page.get_by_role("button", name="Save").click()
    expect(tree.get_by_role("link", name="hound")).to_be_visible()

    page.get_by_role("link", name="Merge").click()
    pick(page, "Merge into", "bird")
    page.get_by_role("button", name="Merge").click()
    page.get_by_role("link", name="Merged: hound → bird").click()
    page.get_by_role("button", name="Revert this change").click()
    expect(page.get_by_text("Reverted.", exact=True)).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Import, export").click()
    choose_file(page, released(("name: dog", 'name: Dog\ndef: "Barks." []')))
    page.get_by_role("button", name="Preview the differences").click()
    expect(page.get_by_text("The release has “Dog”.")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Load this release").click()
    page.get_by_role("link", name="Browse the terms").click()
    pick(page, "Find a term", "hound")
    expect(page.get_by_text("Barks.")).to_be_visible()
