// Turns a textarea of one tag a line into chips that can be added, removed and reordered.
// The textarea stays the form's value, and fires "change" after each edit.
import { complete, suggestTags } from "./completion.js";
import { element } from "./dom.js";

export class TagEditor {
  constructor(textarea) {
    this.textarea = textarea;
    this.chips = element("ul", { className: "chips", ariaLabel: gettext("Tags") });
    this.input = element("input", { id: textarea.id, placeholder: textarea.dataset.tagEditor || gettext("Add a tag and press Enter"), enterKeyHint: "done", title: gettext("Commas separate tags. Put a tag that has one in quotes.") });
    this.status = element("span", { className: "unseen", role: "status" });
    this.hint = element("p", { className: "hint", id: `${textarea.id}-hint` }, gettext("The most important tag comes first. Drag one, choose its arrow, or focus it and press Shift with ← or →."));
    this.reorder = element("button", { type: "button", className: "button", ariaPressed: "false", onclick: () => this.toggleReordering() }, gettext("Reorder"));
    textarea.removeAttribute("id");
    // Otherwise Back would put an older list into the hidden field, behind the chips.
    Object.assign(textarea, { hidden: true, autocomplete: "off" });
    textarea.after(element("div", { className: "tag-editor" }, this.chips, element("div", { className: "row" }, element("div", { className: "completing" }, this.input), this.reorder), this.hint, this.status));

    complete(this.input, { suggest: suggestTags, choose: (tag) => this.add(tag.label) });
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.addTyped();
    });
    // A tag that was typed but not entered is still meant.
    textarea.form.addEventListener("submit", () => this.addTyped(), { capture: true });
    textarea.addEventListener("input", () => this.draw());
    this.draw();
  }

  get tags() {
    return this.textarea.value.split("\n").map((tag) => tag.trim()).filter(Boolean);
  }

  /** Commas separate the typed tags, except in quotes and in a number such as 1,000. */
  addTyped() {
    const parts = this.input.value.match(/\s*["“][^"”]*,[^"”]*["”]\s*(?=,|$)|(?:\d,(?=\d{3}\b)|[^,，])+/g) ?? [];
    this.add(...parts.map((part) => part.trim().replace(/^["“](.*,.*)["”]$/, "$1")));
  }

  add(...names) {
    this.input.value = "";
    const { tags } = this;
    for (const name of names.filter(Boolean)) {
      if (!tags.some((tag) => tag.toLowerCase() === name.toLowerCase())) tags.push(name);
    }
    if (tags.length > this.tags.length) this.set(tags);
  }

  /** Put tags that could not be saved back into the box. */
  retype(names) {
    const typed = names.map((name) => (name.includes(",") ? `"${name}"` : name));
    this.input.value = [...typed, this.input.value].filter(Boolean).join(", ");
  }

  remove(index) {
    this.set(this.tags.toSpliced(index, 1));
    (this.chips.children[index] ?? this.input).focus();
  }

  move(from, to) {
    const { tags } = this;
    if (from === to || to < 0 || to >= tags.length) return;
    this.set(tags.toSpliced(from, 1).toSpliced(to, 0, tags[from]));
    this.chips.children[to].focus();
    this.status.textContent = interpolate(gettext("%s is now tag %s of %s"), [tags[from], to + 1, tags.length]);
  }

  set(tags) {
    this.textarea.value = tags.join("\n");
    this.draw();
    this.textarea.dispatchEvent(new Event("change", { bubbles: true }));
  }

  draw() {
    this.chips.replaceChildren(...this.tags.map((name, index) => this.chip(name, index)));
    this.reorder.hidden = this.tags.length < 2;
    this.hint.hidden = !this.isReordering;
  }

  get isReordering() {
    return this.reorder.ariaPressed === "true" && this.tags.length > 1;
  }

  toggleReordering() {
    this.reorder.ariaPressed = String(!this.isReordering);
    this.draw();
  }

  chip(name, index) {
    const address = `/?${new URLSearchParams({ q: `tag:"${name.replace(/["\\]/g, "\\$&")}"` })}`;
    const label = "links" in this.textarea.dataset ? element("a", { href: address, draggable: false }, name) : name;
    const [sign, action, onclick] = this.isReordering
      ? ["←", gettext("Move %s earlier"), () => this.move(index, index - 1)]
      : ["✕", gettext("Remove %s"), () => this.remove(index)];
    const button = element("button", { type: "button", tabIndex: -1, hidden: this.isReordering && !index, ariaLabel: interpolate(action, [name]), onclick }, sign);
    const chip = element("li", { className: "chip", draggable: true, tabIndex: 0 }, label, button);
    chip.setAttribute("aria-describedby", this.hint.id);
    chip.ondragstart = (event) => {
      this.dragged = index;
      event.dataTransfer.setData("text/plain", name);
      chip.classList.add("dragged");
    };
    chip.ondragend = () => {
      this.dragged = undefined;
      chip.classList.remove("dragged");
    };
    chip.ondragover = (event) => { if (this.dragged !== undefined) event.preventDefault(); };
    chip.ondrop = (event) => {
      event.preventDefault();
      this.move(this.dragged, index);
      this.dragged = undefined;
    };
    chip.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step && event.shiftKey) this.move(index, index + step);
      else if (step && !event.altKey) (this.chips.children[index + step] ?? this.input).focus();
      else if (event.key === "Delete" || event.key === "Backspace") this.remove(index);
      else return;
      event.preventDefault();
    };
    return chip;
  }
}
