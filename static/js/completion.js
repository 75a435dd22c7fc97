// A list of suggestions under a text box, for mouse, keyboard and screen reader.
import { api } from "./api.js";
import { element } from "./dom.js";

let lists = 0;

/**
 * `suggest(text)` resolves to objects with `label` and `note`; `choose` receives the one picked.
 * The input's parent must be positioned.
 */
export function complete(input, { suggest, choose }) {
  const list = element("ul", { id: `completions-${lists++}`, className: "popover", role: "listbox", hidden: true, ariaLabel: gettext("Suggestions") });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", autocomplete: "off" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let items = [];
  let active = -1;

  function show(found) {
    items = found;
    list.replaceChildren(...items.map((item, index) => element(
      "li",
      { id: `${list.id}-${index}`, role: "option", onclick: () => pick(item) },
      element("span", {}, item.label),
      element("span", { className: "muted" }, item.note ?? ""),
    )));
    list.hidden = !items.length;
    input.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((option, at) => { option.ariaSelected = String(at === index); });
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  function pick(item) {
    show([]);
    choose(item);
  }

  // Keeps the focus in the box, so that the list is still there when the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("blur", () => show([]));
  input.addEventListener("input", async () => {
    const text = input.value;
    activate(-1);
    const found = text.trim() ? await suggest(text).catch(() => []) : [];
    if (input.value === text && document.activeElement === input) show(found);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % items.length);
    else if (event.key === "ArrowUp") activate(active <= 0 ? items.length - 1 : active - 1);
    else if (event.key === "Escape") show([]);
    else if (event.key === "Enter" && active >= 0) pick(items[active]);
    else return event.key === "Enter" && show([]);
    event.preventDefault();
    event.stopImmediatePropagation();
  });
}

export async function suggestTags(text) {
  const { results } = await api(`tags/?${new URLSearchParams({ q: text, limit: 8 })}`);
  return results.map((tag) => ({ label: tag.name, note: tag.count.toLocaleString(), query: tag.query }));
}
