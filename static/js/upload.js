// Collects chosen and dropped files, and sends each in a request of its own.
import { ApiError, csrfHeader } from "./api.js";

const PARALLEL_UPLOADS = 3;
const SYSTEM_FILE = /^(\.|Thumbs\.db$|desktop\.ini$|@eaDir$|__MACOSX$)/i;

const form = document.getElementById("upload");
const [list, progress, summary, done] = ["files", "progress", "summary", "done"].map((part) => document.getElementById(`upload-${part}`));
const drop = form.querySelector(".drop");
const button = form.querySelector(".button.primary");
let waiting = [];

function stage(files) {
  for (const file of files.filter(({ name }) => !SYSTEM_FILE.test(name))) {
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

async function filesUnder(entry) {
  if (SYSTEM_FILE.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  // A folder is read in batches, until one comes back empty.
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length;) {
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return files;
}

// XMLHttpRequest, because fetch does not report the progress of an upload.
function post(body, onProgress) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", "/api/v1/photos/");
    for (const header of Object.entries(csrfHeader())) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => resolve(request);
    request.send(body);
  });
}

async function upload({ file, row }, details) {
  const body = new FormData();
  body.append("file", file);
  body.append("visibility", details.get("visibility"));
  for (const tag of details.get("tags").split(/\r?\n/)) body.append("tags", tag);
  const { status, response } = await post(body, (share) => mark(row, `${Math.round(share * 100)}%`, "running"));
  progress.value += 1;
  const problem = row.querySelector(".problem");
  problem.hidden = status === 200 || status === 201;
  if (!problem.hidden) {
    problem.textContent = new ApiError(status, response).message;
    mark(row, gettext("Failed"), "failed");
    list.prepend(row);
    return "failed";
  }
  Object.assign(row.querySelector("img"), { loading: "lazy", src: response.thumbnail, hidden: false });
  row.querySelector("a").href = `/photos/${response.id}/`;
  mark(row, status === 201 ? gettext("Added") : gettext("Already here"), "done");
  return status === 201 ? "added" : "known";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!waiting.length) return form.file.click();
  const details = new FormData(form);
  const batch = waiting;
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
  button.disabled = false;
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
