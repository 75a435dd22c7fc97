// What every page gains from scripts. Each page also works without them.
import { complete, suggestTags } from "./completion.js";
import { element, refresh } from "./dom.js";
import { TagEditor } from "./tag-editor.js";

const REFRESH_MILLISECONDS = 1500;

for (const textarea of document.querySelectorAll("[data-tag-editor]")) new TagEditor(textarea);

const searchBox = document.querySelector(".search-box [name=q]");
if (searchBox) {
  const lastWord = /[^\s()"-][^\s()"]*$/;
  complete(searchBox, {
    suggest: async (text) => {
      const word = text.match(lastWord)?.[0].replace(/^tag:/, "");
      const isInQuotes = text.split('"').length % 2 === 0;
      return word && !isInQuotes ? suggestTags(word) : [];
    },
    choose: (tag) => {
      searchBox.value = searchBox.value.replace(lastWord, (word) => (word.startsWith("tag:") || /[^\p{L}\p{N} ]/u.test(tag.label) ? tag.query : tag.label));
      searchBox.form.requestSubmit();
    },
  });
}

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
  addEventListener("pageshow", (event) => event.persisted && location.reload());
});

// On a narrow screen, a row of tabs scrolls sideways.
for (const tab of document.querySelectorAll(":is(.tabs, .sections) > [aria-current=page]")) {
  const [own, row] = [tab, tab.parentElement].map((each) => each.getBoundingClientRect());
  tab.parentElement.scrollLeft = (own.left + own.right - row.left - row.right) / 2;
}

// A part with an id and `data-refresh` is drawn again until the server leaves the attribute off.
// With `data-refresh="page"`, the whole page is loaded again once the part is gone.
// The next turn waits for this one, so that a busy server is not asked faster than it answers.
(async function keepFresh() {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
  const parts = [...document.querySelectorAll("[data-refresh]")].filter((part) => !part.contains(document.activeElement));
  if (parts.length && !document.hidden) await refresh(...parts).catch(() => {});
  keepFresh();
})();
