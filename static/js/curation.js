// Comforts for the pages of selections, albums and tidying.
import { api } from "./api.js";
import { complete, suggestTags } from "./completion.js";
import { element } from "./dom.js";
import { keepDraft } from "./forms.js";

const PHOTOS_ON_A_COVER = 3;

/** Tick all the photos of a review at once or, with Shift, a run of them. */
function tickMany(form) {
  const all = form.querySelector("#tick-all");
  const boxes = [...form.querySelectorAll(":scope > .grid [name=ticked]")];
  const tick = (some, isTicked) => some.forEach((box) => { box.checked = isTicked; });
  function draw() {
    const count = form.querySelectorAll("[name=ticked]:checked").length;
    form.querySelector("[role=status]").textContent = interpolate(gettext("%s ticked"), [count]);
    all.checked = count > 0 && boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && count > 0;
  }

  let last = 0;
  boxes.forEach((box, place) => box.addEventListener("click", (event) => {
    if (event.shiftKey) tick(boxes.slice(Math.min(last, place), Math.max(last, place) + 1), box.checked);
    last = place;
  }));
  all.addEventListener("change", () => tick(boxes, all.checked));
  form.addEventListener("change", draw);
  all.parentElement.hidden = false;
  draw();
}

async function drawCover(album) {
  const { count, results } = await api(`albums/${album.dataset.album}/photos/?limit=${PHOTOS_ON_A_COVER}`);
  album.querySelector(".size").textContent = interpolate(ngettext("%s photo", "%s photos", count), [count.toLocaleString()]);
  if (count) album.querySelector(".cover").replaceChildren(...results.map(({ thumbnail }) => element("img", { src: thumbnail, alt: "" })));
}

if (document.getElementById("tick-all")) tickMany(document.getElementById("review"));

for (const input of document.querySelectorAll("[data-completes-tag]")) {
  complete(input, { suggest: suggestTags, choose: (tag) => { input.value = tag.label; } });
}

for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  // Replaces the page in the history, so that "Back" still leads to the results.
  form.addEventListener("change", () => {
    const changes = document.querySelector("[data-ends-selection]");
    for (const box of changes?.querySelectorAll(".tag-editor input") ?? []) box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    if (changes) keepDraft(changes, true);
    location.replace(`?${new URLSearchParams(new FormData(form))}`);
  });
}

document.querySelector("[data-ends-selection]")?.addEventListener("submit", () => sessionStorage.removeItem("selection"));

// In turn, since each is a search. An album whose search fails keeps showing its words.
for (const album of document.querySelectorAll("[data-album]")) await drawCover(album).catch(() => {});
