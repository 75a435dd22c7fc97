// Collects chosen and dropped files, and sends each in a request of its own.
import { ApiError } from "./api.js";
import { bodyWith, send } from "./sending.js";

const PARALLEL_UPLOADS = 3;
const SYSTEM_FILE = /^(\.|Thumbs\.db$|desktop\.ini$|@eaDir$|__MACOSX$)/i;
const COMPANION = /\.(csv|tsv|xlsx?|ods|json)$/i;

const form = document.getElementById("upload");
const [list, progress, summary, done, retryAll] = ["files", "progress", "summary", "done", "retry"].map((part) => document.getElementById(`upload-${part}`));
const drop = form.querySelector(".drop");
const button = form.querySelector(".button.primary");
const paths = new WeakMap(); // of dropped files, so that a sidecar pairs only within its folder
const sidecars = new Map();
const items = new Set();
const counts = { added: 0, known: 0 };
let waiting = [];

const pathOf = (file) => (paths.get(file) ?? file.name).normalize().toLowerCase();
const isZip = ({ file }) => /\.(zip|tgz|tar|tar\.gz)$/i.test(file.name);
const sidecarOf = (file) => sidecars.get(`${pathOf(file)}.xmp`) ?? sidecars.get(pathOf(file).replace(/\.[^.\/]*$/, ".xmp"));

function stage(files) {
  // Sent one by one, photos would lose the tags and the privacy that these files give.
  const companion = files.find(({ name }) => COMPANION.test(name));
  const refusal = document.getElementById("upload-manifest");
  refusal.hidden = !companion;
  refusal.querySelector("strong").textContent = companion?.name ?? "";
  if (companion) return;
  for (const file of files.filter(({ name }) => !SYSTEM_FILE.test(name))) {
    if (/\.xmp$/i.test(file.name)) {
      sidecars.set(pathOf(file), file);
      continue;
    }
    const row = document.getElementById("upload-file").content.firstElementChild.cloneNode(true);
    row.querySelector("a").textContent = file.name;
    const item = { file, row };
    row.querySelector(".remove").onclick = () => takeOff(item);
    row.querySelector(".retry").onclick = () => retry([item]);
    items.add(item);
    list.append(row);
    queue(item);
  }
  showWaiting();
  button.scrollIntoView({ block: "nearest" });
}

const failedItems = () => [...items].filter(({ row }) => row.querySelector(".badge.failed"));

function retry(some) {
  some.forEach(queue);
  if (!button.disabled) form.requestSubmit();
}
retryAll.onclick = () => retry(failedItems());

function queue(item) {
  item.row.querySelector(".problem").hidden = true;
  mark(item.row, gettext("Ready"), "");
  waiting.push(item);
}

function takeOff(item) {
  waiting = waiting.filter((other) => other !== item);
  items.delete(item);
  item.row.remove();
  form.file.focus();
  showWaiting();
}

function showWaiting() {
  list.hidden = !list.children.length;
  if (!button.disabled) summary.textContent = interpolate(ngettext("%s file is ready", "%s files are ready", waiting.length), [waiting.length]);
}

function mark(row, text, tone) {
  row.querySelector(".retry").hidden = tone !== "failed";
  row.querySelector(".remove").hidden = !["", "failed"].includes(tone);
  Object.assign(row.querySelector(".badge"), { textContent: text, className: `badge ${tone}` });
}

const showShare = (row, share) => mark(row, share.toLocaleString(undefined, { style: "percent" }), "running");

function markFailed(row, { status, response }) {
  new ApiError(status, response).showIn(row.querySelector(".problem"));
  mark(row, gettext("Failed"), "failed");
  list.prepend(row);
}

async function filesUnder(entry) {
  if (SYSTEM_FILE.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    paths.set(file, entry.fullPath.slice(1));
    return [file];
  }
  const reader = entry.createReader();
  const files = [];
  // A folder is read in batches, until one comes back empty.
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length;) {
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return files;
}

async function upload({ file, row }, details) {
  const body = bodyWith(details);
  body.append("file", file);
  body.append("folder", (paths.get(file) ?? file.webkitRelativePath).split("/").slice(0, -1).join("/"));
  if (sidecarOf(file)) body.append("sidecar", sidecarOf(file));
  const { status, response } = await send("photos/", body, (share) => showShare(row, share));
  progress.value += 1;
  if (status !== 200 && status !== 201) return markFailed(row, { status, response });
  Object.assign(row.querySelector("img"), { loading: "lazy", src: response.thumbnail, hidden: false });
  row.querySelector("a").href = `/photos/${response.id}/`;
  mark(row, status === 201 ? gettext("Added") : gettext("Already here"), "done");
  counts[status === 201 ? "added" : "known"] += 1;
}

// Zips go together, as the parts of an export describe each other.
async function startImport(zips, details) {
  const body = bodyWith(details);
  for (const { file } of zips) body.append("file", file);
  const request = await send("imports/", body, (share) => zips.forEach(({ row }) => showShare(row, share)));
  if (request.status !== 202) return zips.forEach(({ row }) => markFailed(row, request));
  const report = `/imports/${request.response.id}/`;
  for (const { row } of zips) {
    row.querySelector("a").href = report;
    mark(row, gettext("Import started"), "done");
  }
  return report;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.disabled) return;
  if (!waiting.length) return form.file.click();
  const details = new FormData(form);
  const zips = waiting.filter(isZip);
  const batch = waiting.filter((item) => !isZip(item));
  const hasOnlyZips = !batch.length;
  for (const { row } of waiting) mark(row, gettext("Waiting"), "running");
  waiting = [];
  Object.assign(progress, { hidden: false, max: batch.length, value: 0 });
  button.disabled = true;
  await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, async () => {
    while (batch.length) {
      await upload(batch.shift(), details);
      summary.textContent = interpolate(gettext("%(added)s added, %(known)s already here, %(failed)s failed"), { ...counts, failed: list.querySelectorAll(".badge.failed").length }, true);
    }
  }));
  const report = zips.length && await startImport(zips, details);
  if (!waiting.length && !list.querySelector(".failed")) sidecars.clear();
  button.disabled = false;
  if (report && hasOnlyZips) location.assign(report);
  progress.hidden = true;
  done.hidden = !counts.added;
  retryAll.hidden = failedItems().length < 2;
});

form.file.addEventListener("change", () => {
  stage([...form.file.files]);
  form.file.value = "";
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.remove("over");
  const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesUnder(entry) : [item.getAsFile()];
  });
  stage((await Promise.all(dropped)).flat());
});
addEventListener("beforeunload", (event) => { if (button.disabled) event.preventDefault(); });
