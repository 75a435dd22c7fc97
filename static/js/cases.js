// What the pages of a case base gain from scripts.
import { ApiError, csrfHeader } from "./api.js";
import { element, fetchPage } from "./dom.js";
import { ImageViewer } from "./image-viewer.js";
import { keepTicks } from "./lesson.js";
import { addTermPickers } from "./term-picker.js";

addTermPickers(document);
for (const viewer of document.querySelectorAll(".viewer[data-pixels]")) new ImageViewer(viewer);

keepTicks();

// While an image is chosen, both buttons search with it and with the terms. The page stays, since
// the site keeps no copy of the image.
const byImage = document.querySelector("[data-decode]");
const query = document.getElementById("query");
async function searchWithImage(event) {
  if (!byImage.elements.file.files.length) return;
  event.preventDefault();
  const body = new FormData(byImage);
  body.delete("csrfmiddlewaretoken");
  for (const [name, value] of new FormData(query)) body.set(name, value);
  const answer = document.getElementById("answer");
  answer.replaceChildren(element("progress", { ariaLabel: gettext("Searching…") }));
  try {
    const page = await fetchPage(byImage.action, { method: "POST", body, headers: csrfHeader() });
    answer.replaceChildren(...(page.getElementById("answer") ?? page.querySelector("main")).childNodes);
    for (const link of answer.querySelectorAll("a[href]")) link.target = "_blank"; // Leaving would lose the image.
    keepTicks();
  } catch ({ status }) {
    answer.replaceChildren(element("p", { className: "notice error", role: "alert" }));
    new ApiError(status).showIn(answer.firstChild);
  }
  answer.scrollIntoView();
}
for (const form of byImage ? [byImage, query] : []) form.addEventListener("submit", searchWithImage);

// The site decodes the chosen image and sends it back, so that a region can be marked on it.
byImage?.elements.file.addEventListener("change", async ({ target }) => {
  const viewer = document.querySelector(`[data-marks=${byImage.id}]`);
  const [file] = target.files;
  viewer.hidden = true;
  for (const field of byImage.elements.area) field.value = "";
  const response = file && await fetch(byImage.dataset.decode, { method: "POST", body: new FormData(byImage) }).catch(() => null);
  // The search itself says what is wrong with a file.
  if (file !== target.files[0] || !response?.headers.has("Image-Size")) return;
  Object.assign(viewer.dataset, { size: response.headers.get("Image-Size"), window: response.headers.get("Image-Window") });
  viewer.hidden = false;
  new ImageViewer(viewer, response);
});

const importForm = document.querySelector("[data-import]");
if (importForm) {
  const report = importForm.querySelector("#report");
  const progress = importForm.querySelector("#progress");
  let latest = 0;
  let isImport = false;

  // XMLHttpRequest, because fetch does not report the progress of an upload.
  function post(body, working) {
    const [bar, stage] = progress.children;
    const request = Object.assign(new XMLHttpRequest(), { responseType: "document" });
    request.open("POST", location.href);
    for (const header of Object.entries({ "X-Requested-With": "XMLHttpRequest", ...csrfHeader() })) request.setRequestHeader(...header);
    request.upload.onprogress = ({ loaded, total }) => {
      stage.textContent = loaded < total ? gettext("Sending the files…") : working;
      if (loaded < total) bar.value = loaded / total;
      else bar.removeAttribute("value");
      progress.hidden = false;
    };
    request.send(body);
    return new Promise((resolve) => { request.onloadend = () => resolve(request); });
  }

  // The site keeps no copy of a table, so the page stays and sends the chosen file each time.
  async function send(submitter, { withImages = true } = {}) {
    if (isImport) return; // A preview's answer would take the place of the running import's.
    const body = new FormData(importForm, submitter);
    isImport = body.has("import");
    if (isImport) submitter.disabled = true;
    body.delete("csrfmiddlewaretoken");
    if (!withImages) {
      body.delete("images");
      body.set("table_only", "true");
    }
    const turn = ++latest;
    report.ariaBusy = "true";
    const { response, responseURL, status } = await post(body, isImport ? gettext("Importing. Each large image takes a second or two.") : gettext("Reading the table…"));
    if (turn !== latest) return;
    if (status === 204) return location.assign("..");
    progress.hidden = true;
    isImport = false;
    const fresh = response?.getElementById("report");
    const focused = document.activeElement.id;
    report.replaceChildren(...(fresh?.childNodes ?? [element("p", { className: "notice error" })]));
    if (!fresh) {
      const isSignedOut = status === 403 || responseURL.includes(document.body.dataset.signIn);
      const detail = gettext("The table could not be sent. It may be too large, or have changed since you chose it.");
      new ApiError(isSignedOut ? 401 : status, { detail }).showIn(report.firstChild);
    }
    report.ariaBusy = "false";
    addTermPickers(report);
    document.getElementById(focused)?.focus();
  }

  importForm.addEventListener("submit", (event) => {
    event.preventDefault();
    send(event.submitter);
  });
  importForm.addEventListener("change", ({ target }) => {
    if (target.name === "file") report.replaceChildren();
    if (["file", "images", "role"].includes(target.name) && importForm.checkValidity()) send(null, { withImages: target.name !== "role" });
  });
}
