// What every page gains from scripts. Each page also works without them.
import { complete, suggestTags } from "./completion.js";
import { refresh } from "./dom.js";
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
  if (event.key === "Escape") closeMenus(null);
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

// A part with an id and `data-refresh` is drawn again until the server leaves the attribute off.
setInterval(() => {
  for (const part of document.querySelectorAll("[data-refresh]")) {
    if (!document.hidden && !part.contains(document.activeElement)) refresh(part).catch(() => {});
  }
}, REFRESH_MILLISECONDS);
