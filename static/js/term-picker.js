// Picking ontology terms by completion. A picked term is written `label [[id]]`.
import { api } from "./api.js";
import { complete } from "./completion.js";
import { element } from "./dom.js";

const labelOf = (line) => line.replace(/ \[\[.+\]\]$/, "");

const suggestFrom = (ontology) => async (text) => {
  const { results } = await api(`ontologies/${ontology}/terms/?${new URLSearchParams({ q: text, obsolete: false, limit: 8 })}`);
  return results.map((term) => ({ label: term.label, note: term.id.split(/[/#]/).at(-1), id: term.id }));
};

/** For a box that holds one term. */
export function completeTerm(input) {
  complete(input, {
    suggest: suggestFrom(input.dataset.term),
    choose: (term) => { input.value = `${term.label} [[${term.id}]]`; },
  });
}

/** Shows a textarea of one term a line as chips. The textarea stays the form's value. */
export class TermPicker {
  constructor(textarea) {
    this.textarea = textarea;
    this.chips = element("ul", { className: "chips", ariaLabel: gettext("Chosen") });
    this.input = element("input", { id: textarea.id, placeholder: gettext("Type to find a term") });
    textarea.removeAttribute("id");
    textarea.hidden = true;
    textarea.after(element("div", { className: "term-picker" }, this.chips, element("div", { className: "completing" }, this.input)));

    complete(this.input, { suggest: suggestFrom(textarea.dataset.terms), choose: (term) => this.add(`${term.label} [[${term.id}]]`) });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !this.input.value.trim()) return;
      event.preventDefault();
      this.add(this.input.value);
    });
    // A term that was typed but not entered is still meant.
    document.addEventListener("submit", () => this.add(this.input.value), { capture: true });
    this.set(this.lines);
  }

  get lines() {
    return this.textarea.value.split("\n").map((line) => line.trim()).filter(Boolean);
  }

  add(text) {
    this.input.value = "";
    if (text.trim()) this.set([...new Set([...this.lines, text.trim()])]);
  }

  set(lines) {
    this.textarea.value = lines.join("\n");
    this.chips.replaceChildren(...lines.map((line, index) => element(
      "li",
      { className: "chip" },
      labelOf(line),
      element("button", {
        type: "button",
        ariaLabel: interpolate(gettext("Remove %s"), [labelOf(line)]),
        onclick: () => {
          this.set(lines.toSpliced(index, 1));
          this.input.focus();
        },
      }, "×"),
    )));
  }
}
