// Picking ontology terms by completion. A picked term is written `label [[id]]`.
import { api } from "./api.js";
import { complete } from "./completion.js";
import { element } from "./dom.js";

const asTyped = (term) => `${term.label} [[${term.id}]]`;
const labelOf = (line) => line.replace(/ \[\[.+\]\]$/, "").replace(" -> ", " → ");

/** Offer the terms of the page's ontology under a text box. */
export function completeTerms(input, choose) {
  const { ontology } = input.closest("[data-ontology]").dataset;
  async function suggest(text) {
    const { results } = await api(`ontologies/${ontology}/terms/?${new URLSearchParams({ q: text, obsolete: false, limit: 8 })}`);
    return results.map(({ id, label }) => ({ id, label, note: id.split(/[/#]/).at(-1).slice(0, 16) }));
  }
  complete(input, { suggest, choose });
}

function pickOne(input) {
  const holder = element("div", { className: "completing" });
  input.replaceWith(holder);
  holder.append(input);
  completeTerms(input, (term) => { input.value = asTyped(term); });
}

/** Show a textarea of one term a line as chips. The textarea stays the form's value. */
function pickSeveral(textarea) {
  const hasRelations = textarea.dataset.terms === "associations";
  const chips = element("ul", { className: "chips" });
  const input = element("input", { id: textarea.id, placeholder: gettext("Type to find a term") });
  const relation = element("input", { className: "relation", ariaLabel: gettext("Kind of link"), placeholder: "related" });
  const lines = () => textarea.value.split("\n").map((line) => line.trim()).filter(Boolean);

  function chip(line) {
    function remove() {
      set(lines().filter((other) => other !== line));
      input.focus();
    }
    const ariaLabel = interpolate(gettext("Remove %s"), [labelOf(line)]);
    return element("li", { className: "chip" }, labelOf(line), element("button", { type: "button", ariaLabel, onclick: remove }, "×"));
  }

  function set(values) {
    textarea.value = [...new Set(values)].join("\n");
    chips.replaceChildren(...lines().map(chip));
  }

  function add(text) {
    input.value = "";
    if (text.trim()) set([...lines(), hasRelations ? `${relation.value.trim() || relation.placeholder} -> ${text.trim()}` : text.trim()]);
  }

  textarea.removeAttribute("id");
  Object.assign(textarea, { hidden: true, autocomplete: "off" });
  textarea.addEventListener("input", () => set(lines()));
  const entry = element("div", { className: "row" }, hasRelations ? relation : "", element("div", { className: "completing grow" }, input));
  textarea.after(element("div", { className: "term-picker" }, chips, entry));
  completeTerms(input, (term) => add(asTyped(term)));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !input.value.trim()) return;
    event.preventDefault();
    add(input.value);
  });
  // A term that was typed but not entered is still meant.
  document.addEventListener("submit", () => add(input.value), { capture: true });
  set(lines());
}

export function addTermPickers(root) {
  root.querySelectorAll("input[data-terms]").forEach(pickOne);
  root.querySelectorAll("textarea[data-terms]").forEach(pickSeveral);
}
