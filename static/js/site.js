// What every page gains from scripts. Each page also works without them.
import { ApiError } from "./api.js";
import { element, refresh } from "./dom.js";
import "./forms.js";
import { completeSearch } from "./search-box.js";
import { TagEditor } from "./tag-editor.js";

const REFRESH_MILLISECONDS = 1500;

for (const textarea of document.querySelectorAll("[data-tag-editor]")) new TagEditor(textarea);

const searchBox = document.querySelector(".search-box [name=q]");
if (searchBox) completeSearch(searchBox);

const closeMenus = (except) => document.querySelectorAll(".menu[open]").forEach((menu) => { menu.open = menu.contains(except); });

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.closest(".menu[open]")?.querySelector("summary").focus();
    closeMenus(null);
  }
  if (event.key === "/" && searchBox && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    searchBox.select();
  }
});

document.addEventListener("click", (event) => {
  closeMenus(event.target);
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.target.closest("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

// A form that takes a while says so in place of its buttons.
document.addEventListener("submit", ({ target: form }) => {
  if (!form.dataset.slow) return;
  for (const control of form.querySelectorAll(".button, .drop")) control.hidden = true;
  form.append(element("p", { className: "row", role: "status" }, element("progress", { ariaLabel: form.dataset.slow }), form.dataset.slow));
});

// On a narrow screen, a row of tabs scrolls sideways.
for (const tab of document.querySelectorAll(":is(.tabs, .sections) > [aria-current=page]")) {
  const [own, row] = [tab, tab.parentElement].map((each) => each.getBoundingClientRect());
  tab.parentElement.scrollLeft = (own.left + own.right - row.left - row.right) / 2;
}

// A long folder tree opens at the chosen folder.
for (const folder of document.querySelectorAll(".folder-tree [aria-current]")) {
  const tree = folder.closest(".folder-tree");
  tree.scrollTop = folder.offsetTop - tree.clientHeight / 3;
}

// A part with an id and `data-refresh` is drawn again until the server leaves the attribute off.
// With `data-refresh="page"`, the whole page is loaded again once the part is gone.
// The next turn waits for this one, so that a busy server is not asked faster than it answers.
const stale = element("p", { className: "notice warning", role: "alert" });
function showStale({ status }) {
  const detail = gettext("The site is not answering, so this page may be out of date.");
  if (stale.isConnected) return;
  new ApiError(status, { detail }).showIn(stale);
  document.getElementById("messages").append(stale);
}

(async function keepFresh() {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
  const parts = [...document.querySelectorAll("[data-refresh]")].filter((part) => !part.contains(document.activeElement));
  if (parts.length && !document.hidden) await refresh(...parts).then(() => stale.remove(), showStale);
  keepFresh();
})();
