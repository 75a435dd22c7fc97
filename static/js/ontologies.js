// The ontology pages: a tree that unfolds in place, and terms picked by completion.
import { api } from "./api.js";
import { complete } from "./completion.js";
import { element } from "./dom.js";

const slug = document.querySelector("[data-ontology]").dataset.ontology;
const ID_AT_END = /\s<.+>$/;

async function suggestTerms(text) {
  const { results } = await api(`ontologies/${slug}/terms/?${new URLSearchParams({ q: text, obsolete: false, limit: 8 })}`);
  return results.map(({ id, label }) => ({ id, label, note: id.split(/[/#]/).at(-1).slice(0, 16) }));
}

/** The form in which the server reads a term from a text box. */
const termLine = (term) => `${term.label.replaceAll("<", "‹")} <${term.id}>`;

function unfoldInPlace(tree) {
  async function branch(of, offset = 0) {
    const response = await fetch(`${tree.dataset.branches}?${new URLSearchParams({ of, offset })}`);
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html").querySelector("ul");
  }

  async function toggle(button) {
    const item = button.parentElement;
    button.ariaExpanded = String(button.ariaExpanded !== "true");
    if (item.querySelector("ul")) return;
    const placeholder = item.appendChild(element("ul"));
    placeholder.replaceWith(await branch(item.dataset.id));
  }

  async function showMore(link) {
    const item = link.parentElement;
    const shown = new Set([...item.parentElement.children].map((each) => each.dataset.id).filter(Boolean));
    const fresh = [...(await branch(link.dataset.of, link.dataset.offset)).children].filter((each) => !shown.has(each.dataset.id));
    item.replaceWith(...fresh);
    fresh[0]?.querySelector("a").focus();
  }

  tree.addEventListener("click", (event) => {
    const control = event.target.closest("button, a.more");
    if (!control) return;
    event.preventDefault();
    // If that fails, the link's own page shows the same terms, or says what is wrong.
    (control.matches("button") ? toggle : showMore)(control).catch(() => location.assign(control.parentElement.querySelector("a").href));
  });

  const current = tree.querySelector("[aria-current]")?.getBoundingClientRect();
  const frame = tree.getBoundingClientRect();
  if (current) tree.scrollTo(current.left + 176 - frame.right, current.top - frame.top - frame.height / 3);
}

/** Show a textarea of one term a line as chips. The textarea stays the form's value. */
function pickTerms(textarea, hasRelations) {
  const chips = element("ul", { className: "chips" });
  const input = element("input", { id: textarea.id, placeholder: gettext("Type to find a term") });
  const relation = element("input", { className: "relation", ariaLabel: gettext("Kind of link"), placeholder: "related" });
  const lines = () => textarea.value.split("\n").map((line) => line.trim()).filter(Boolean);

  function set(values) {
    textarea.value = [...new Set(values)].join("\n");
    chips.replaceChildren(...lines().map((line) => {
      const label = line.replace(ID_AT_END, "").replace(/ ->$/, line.match(ID_AT_END)?.[0] ?? "").replace(" -> ", " → ");
      const remove = () => {
        set(lines().filter((other) => other !== line));
        input.focus();
      };
      return element("li", { className: "chip" }, label, element("button", { type: "button", ariaLabel: interpolate(gettext("Remove %s"), [label]), onclick: remove }, "✕"));
    }));
  }

  function add(text) {
    input.value = "";
    if (text.trim()) set([...lines(), hasRelations ? `${relation.value.trim() || relation.placeholder} -> ${text}` : text]);
  }

  textarea.removeAttribute("id");
  textarea.hidden = true;
  const entry = element("div", { className: "row" }, hasRelations ? relation : "", element("div", { className: "completing grow" }, input));
  textarea.after(element("div", { className: "term-picker" }, chips, entry));
  document.getElementById(`${input.id}_helptext`).textContent = hasRelations
    ? gettext("Related terms that this one does not imply. Name the kind of link, then pick the term.")
    : gettext("A case with this term also counts as each parent. Swap them to move the term.");
  complete(input, { suggest: suggestTerms, choose: (term) => add(termLine(term)) });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    add(input.value);
  });
  // A term that was typed but not entered is still meant.
  textarea.form.addEventListener("submit", () => add(input.value));
  set(lines());
}

const enhancements = {
  go: (input) => complete(input, { suggest: suggestTerms, choose: (term) => location.assign(`/ontologies/${slug}/terms/${encodeURIComponent(term.id)}/`) }),
  one: (input) => {
    const holder = element("div", { className: "completing" });
    input.replaceWith(holder);
    holder.append(input);
    complete(input, { suggest: suggestTerms, choose: (term) => { input.value = termLine(term); } });
  },
  list: (textarea) => pickTerms(textarea, false),
  associations: (textarea) => pickTerms(textarea, true),
};

for (const field of document.querySelectorAll("[data-terms]")) enhancements[field.dataset.terms](field);
document.querySelectorAll(".tree").forEach(unfoldInPlace);
