// Comforts for the pages of selections and tags.
import { complete, suggestTags } from "./completion.js";

for (const input of document.querySelectorAll("[data-completes-tag]")) {
  complete(input, { suggest: suggestTags, choose: (tag) => { input.value = tag.label; } });
}

for (const form of document.querySelectorAll("[data-submit-on-change]")) {
  // Replaces the page in the history, so that "Back" still leads to the results.
  form.addEventListener("change", () => location.replace(`?${new URLSearchParams(new FormData(form))}`));
}

document.querySelector("[data-ends-selection]")?.addEventListener("submit", () => sessionStorage.removeItem("selection"));

const removing = document.getElementById("remove-tags");
if (removing) removing.placeholder = gettext("Type another and press Enter");
