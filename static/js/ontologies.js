// The ontology pages: a tree that unfolds in place, and terms picked by completion.
import { element } from "./dom.js";
import { addTermPickers, completeTerms } from "./term-picker.js";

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

const searchBox = document.querySelector(".term-search input");
completeTerms(searchBox, (term) => location.assign(new URL(`../terms/${encodeURIComponent(term.id)}/`, searchBox.form.action)));
addTermPickers(document);
document.querySelectorAll(".tree").forEach(unfoldInPlace);

// On a narrow screen the diagram scrolls sideways, and would start with its own term cut off.
const centre = document.querySelector(".diagram .centre");
if (centre) {
  const frame = centre.closest(".scrolls");
  const [own, shown] = [centre, frame].map((each) => each.getBoundingClientRect());
  frame.scrollLeft = (own.left + own.right - shown.left - shown.right) / 2;
}
