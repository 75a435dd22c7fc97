// The cases ticked for a lesson last across the pages and searches of a base, in the order ticked.

import { element } from "./dom.js";

export function keepTicks() {
  const form = document.getElementById("lesson");
  if (!form) return;
  const key = `lesson ${form.getAttribute("action")}`;
  const ticked = new Set(JSON.parse(sessionStorage.getItem(key)));
  const boxes = [...document.querySelectorAll(".for-lesson")];
  const fields = element("span", { className: "muted", role: "status" });
  const clear = element("button", { type: "button", className: "button", onclick: () => save(ticked.clear()) }, gettext("Untick all"));

  function save() {
    sessionStorage.setItem(key, JSON.stringify([...ticked]));
    for (const box of boxes) box.checked = ticked.has(box.value);
    const count = ticked.size ? interpolate(gettext("%s ticked"), [ticked.size]) : "";
    fields.replaceChildren(count, ...[...ticked].map((value) => element("input", { type: "hidden", name: "case", value })));
    clear.hidden = !ticked.size;
  }

  for (const box of boxes) {
    box.removeAttribute("name");
    box.autocomplete = "off";
    box.addEventListener("change", () => save(box.checked ? ticked.add(box.value) : ticked.delete(box.value)));
  }
  form.querySelector("button").before(fields, clear);
  save();
}
