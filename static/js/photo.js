// A photo's page: its tags are edited in place and saved at once, and arrows and swipes step
// through the results.
import { api } from "./api.js";
import { refresh } from "./dom.js";
import { TagEditor } from "./tag-editor.js";

const SWIPE_PIXELS = 60;

const isModified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
const form = document.getElementById("photo-tags");
const textarea = form.querySelector("textarea");
// One save at a time, each from the version that the last one gave.
let saving = Promise.resolve();
let refusals = 0;

/** Follow a link once the tags are saved. If they are refused, stay to say so, but only once. */
async function step(link) {
  const before = refusals;
  const isRefused = form.querySelector(".problem");
  if (textarea && !isRefused) form.requestSubmit(); // Takes a tag that was typed but not entered.
  await saving;
  if (link?.href && refusals === before) location.assign(link.rel && location.hash === "#large" ? `${link.href}#large` : link.href);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([href^='#'], [download], [target])");
  if (isModified(event) || event.defaultPrevented || !link) return;
  event.preventDefault();
  step(link);
});

document.addEventListener("keydown", (event) => {
  const link = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  const wantsKeys = event.defaultPrevented || event.target.closest("input, textarea, select, video");
  if (link?.checkVisibility() && !isModified(event) && !wantsKeys) step(link);
});

let swipeStart;
const picture = document.querySelector(".enlarge");
// With two fingers, or zoomed in, the movement is meant for the picture.
picture?.addEventListener("touchstart", ({ touches }) => { swipeStart = touches.length === 1 && visualViewport.scale < 1.05 && touches[0]; }, { passive: true });
picture?.addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!swipeStart) return;
  const [across, down] = [end.screenX - swipeStart.screenX, end.screenY - swipeStart.screenY];
  if (Math.abs(across) > Math.max(SWIPE_PIXELS, 2 * Math.abs(down))) step(document.querySelector(`.trail [rel=${across < 0 ? "next" : "prev"}]`));
});

if (textarea) {
  const address = `photos/${form.dataset.photo}/`;
  const status = form.querySelector(".hint");
  const editor = new TagEditor(textarea);
  form.querySelector("label").hidden = false;
  document.getElementById("tag-links").remove();
  form.addEventListener("submit", (event) => event.preventDefault());
  editor.input.addEventListener("input", () => status.matches(".problem") && say(""));

  let stored = textarea.value;
  const say = (text, className = "hint") => Object.assign(status, { textContent: text, className });

  function show(photo) {
    form.dataset.version = photo.version;
    stored = photo.tags.join("\n");
    if (textarea.value === stored) return;
    textarea.value = stored;
    editor.draw();
  }

  async function save() {
    const sent = textarea.value;
    // An edit that waited behind a refused one was drawn over, and must not be reported as saved.
    if (sent === stored) return;
    try {
      const photo = await api(address, { method: "PATCH", body: { tags: editor.tags, version: Number(form.dataset.version) } });
      form.dataset.version = photo.version;
      stored = photo.tags.join("\n");
      // An edit made meanwhile is waiting its turn, and must not be drawn over.
      if (textarea.value === sent) show(photo);
      say(photo.tags.length > sent.split("\n").length ? gettext("Saved, with the tags that these imply.") : gettext("Saved."));
      refresh(...["related", "suggestions", "steps"].map((id) => document.getElementById(id))).catch(() => {});
    } catch (error) {
      refusals += 1;
      const [wanted, before] = [editor.tags, stored.split("\n")];
      show(await api(address).catch(() => ({ version: form.dataset.version, tags: before })));
      editor.retype(wanted.filter((tag) => !before.includes(tag) && !editor.tags.includes(tag)));
      error.showIn(say("", "problem"), gettext("Your change was not saved."));
    }
  }

  textarea.addEventListener("change", () => { saving = saving.then(save); });

  document.addEventListener("submit", async (event) => {
    if (event.target.id !== "suggestions") return;
    event.preventDefault();
    const { name: decision, value: name } = event.submitter;
    const chip = event.submitter.closest("li");
    (chip.nextElementSibling?.firstElementChild ?? editor.input).focus();
    chip.remove();
    if (decision === "accept") return editor.add(name);
    await api("suggestions/decisions/", { method: "POST", body: { name, reject: [Number(form.dataset.photo)] } })
      .then(() => say(gettext("Noted. It will not be suggested here again.")), (error) => error.showIn(say("", "problem")));
  });
}
