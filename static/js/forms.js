// What makes every form survive a double click, Back, and being refused.
// The server's part is in core/resubmission.py and accounts/held_forms.py.

const SENDING_MILLISECONDS = 3000;
const DOUBLE_TAP_MILLISECONDS = 600;
const TYPED = "input:not([type=hidden], [type=password], [type=file]), textarea, select";

const forms = () => [...document.querySelectorAll("main form[method=post]:not(#undo)")];
const fieldsOf = (form) => [...form.querySelectorAll(TYPED)].filter((field) => field.name);
const valuesOf = (form) => fieldsOf(form).map(({ name, value, checked }) => ({ name, value, checked }));
const draft = JSON.parse(sessionStorage.getItem("draft"));

// A browser would put old text back beside today's hidden values, and saving would undo later edits.
for (const form of forms()) if (!form.hasAttribute("autocomplete")) form.autocomplete = "off";
addEventListener("pageshow", (event) => event.persisted && location.reload());

// The second click of a double click can land on the next page, on another question's button.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const isSecondTap = event.pointerType === "touch" && Date.now() - draft?.time < DOUBLE_TAP_MILLISECONDS;
  if ((event.detail < 2 && !isSecondTap) || button?.type !== "submit" || button.form?.method !== "post") return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

/** Keep what is typed in a form for the next page. It returns if refused, or else if `isWanted`. */
export function keepDraft(form, isWanted = false) {
  const scroll = "keepsPlace" in form.dataset ? scrollY : 0;
  sessionStorage.setItem("draft", JSON.stringify({ path: location.pathname, place: forms().indexOf(form), values: valuesOf(form), scroll, isWanted, time: Date.now() }));
}

let sentAt = -Infinity;
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (performance.now() - sentAt < SENDING_MILLISECONDS) return event.preventDefault();
  sentAt = performance.now();
  keepDraft(event.target);
  // If the session has ended, the page that offers to send the form again names it by this.
  const sent = event.target.elements.sent_with ?? event.target.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name: "sent_with" }));
  sent.value = `${event.submitter?.textContent.trim() ?? ""} (${document.title.replace(/ · tagsite$/, "")})`;
});

function restore({ place, values }) {
  const fields = forms()[place] ? fieldsOf(forms()[place]) : [];
  for (const { name, value, checked } of values) {
    const isChoice = (field) => ["checkbox", "radio"].includes(field.type);
    const field = fields.find((each) => each.name === name && (!isChoice(each) || each.value === value));
    if (!field) continue;
    Object.assign(field, isChoice(field) ? { checked } : { value });
    if (field.matches("textarea")) field.dispatchEvent(new Event("input"));
  }
  forms()[place]?.closest("details")?.setAttribute("open", "");
}

// What was typed and not sent comes back after Back or a reload, in the fields that still read as they did.
const typedKey = `typed ${location.pathname}${location.search}`;
const opened = forms().map((form) => valuesOf(form).map((field) => JSON.stringify(field)));
if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") {
  for (const { place, was, now } of JSON.parse(sessionStorage.getItem(typedKey)) ?? []) {
    if (opened[place]?.includes(was)) restore({ place, values: [now] });
  }
}
addEventListener("pagehide", () => {
  const typed = forms().flatMap((form, place) => valuesOf(form)
    .map((now, at) => ({ place, was: opened[place]?.[at], now }))
    .filter(({ was, now }) => was !== JSON.stringify(now) && !("savesItself" in form.dataset)));
  if (typed.length && sentAt < 0) sessionStorage.setItem(typedKey, JSON.stringify(typed));
  else sessionStorage.removeItem(typedKey);
});
if (location.pathname === document.body.dataset.signIn) sessionStorage.clear(); // Someone else may sign in.

sessionStorage.removeItem("draft");
if (draft && document.getElementById("refused")) {
  sessionStorage.setItem("draft", JSON.stringify({ ...draft, isWanted: true }));
} else if (draft?.path === location.pathname) {
  if (draft.isWanted || document.querySelector("#messages .error")) restore(draft);
  if (draft.scroll) {
    document.getElementById("messages").classList.add("in-view");
    scrollTo({ top: draft.scroll, behavior: "instant" });
  }
}
