// Collects chosen and dropped files, and sends each in a request of its own.
import { ApiError } from "./api.js";
import { bodyWith, send } from "./sending.js";

const PARALLEL_UPLOADS = 3;
const SYSTEM_FILE = /^(\.|Thumbs\.db$|desktop\.ini$|@eaDir$|__MACOSX$)/i;
const MANIFEST = /^manifest\.(csv|xlsx)$/i;

const form = document.getElementById("upload");
const [list, progress, summary, done] = ["files", "progress", "summary", "done"].map((part) => document.getElementById(`upload-${part}`));
const drop = form.querySelector(".drop");
const button = form.querySelector(".button.primary");
const paths = new WeakMap(); // of dropped files, so that a sidecar pairs only within its folder
const sidecars = new Map();
let waiting = [];

const pathOf = (file) => (paths.get(file) ?? file.name).normalize().toLowerCase();
const isZip = ({ file }) => /\.zip$/i.test(file.name);
const sidecarOf = (file) => sidecars.get(`${pathOf(file)}.xmp`) ?? sidecars.get(pathOf(file).replace(/\.[^.\/]*$/, ".xmp"));

function stage(files) {
  // Sent one by one, photos would lose the tags and the privacy that their manifest gives.
  const hasManifest = files.some(({ name }) => MANIFEST.test(name));
  document.getElementById("upload-manifest").hidden = !hasManifest;
  if (hasManifest) return;
  for (const file of files.filter(({ name }) => !SYSTEM_FILE.test(name))) {
    if (/\.xmp$/i.test(file.name)) {
      sidecars.set(pathOf(file), file);
      continue;
    }
    const row = document.getElementById("upload-file").content.firstElementChild.cloneNode(true);
    row.querySelector("a").textContent = file.name;
    mark(row, gettext("Ready"), "");
    list.append(row);
    waiting.push({ file, row });
  }
  list.hidden = !list.children.length;
  if (!button.disabled) summary.textContent = interpolate(ngettext("%s file is ready", "%s files are ready", waiting.length), [waiting.length]);
}

function mark(row, text, tone) {
  Object.assign(row.querySelector(".badge"), { textContent: text, className: `badge ${tone}` });
}

const showShare = (row, share) => mark(row, share.toLocaleString(undefined, { style: "percent" }), "running");

function markFailed(row, { status, response }) {
  Object.assign(row.querySelector(".problem"), { hidden: false, textContent: new ApiError(status, response).message });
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
  if (sidecarOf(file)) body.append("sidecar", sidecarOf(file));
  const { status, response } = await send("photos/", body, (share) => showShare(row, share));
  progress.value += 1;
  if (status !== 200 && status !== 201) {
    markFailed(row, { status, response });
    return "failed";
  }
  Object.assign(row.querySelector("img"), { loading: "lazy", src: response.thumbnail, hidden: false });
  row.querySelector("a").href = `/photos/${response.id}/`;
  mark(row, status === 201 ? gettext("Added") : gettext("Already here"), "done");
  return status === 201 ? "added" : "known";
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
  if (!waiting.length) return form.file.click();
  const details = new FormData(form);
  const zips = waiting.filter(isZip);
  const batch = waiting.filter((item) => !isZip(item));
  const hasOnlyZips = !batch.length;
  waiting = [];
  const counts = { added: 0, known: 0, failed: 0 };
  Object.assign(progress, { hidden: false, max: batch.length, value: 0 });
  button.disabled = true;
  await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, async () => {
    while (batch.length) {
      counts[await upload(batch.shift(), details)] += 1;
      summary.textContent = interpolate(gettext("%(added)s added, %(known)s already here, %(failed)s failed"), counts, true);
    }
  }));
  const report = zips.length && await startImport(zips, details);
  if (!waiting.length) sidecars.clear();
  button.disabled = false;
  if (report && hasOnlyZips) location.assign(report);
  progress.hidden = true;
  done.hidden = false;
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
