// Shows which zips were chosen, and how far their upload is.
import { ApiError } from "./api.js";
import { bodyWith, send } from "./sending.js";

const form = document.getElementById("import");
const [button, progress, problem] = [".button.primary", "progress", "[role=alert]"].map((part) => form.querySelector(part));

form.file.addEventListener("change", () => {
  document.getElementById("import-chosen").textContent = [...form.file.files].map(({ name }) => name).join(", ");
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = bodyWith(new FormData(form));
  for (const input of [form.file, form.manifest]) for (const file of input.files) body.append(input.name, file);
  for (const box of [form.include_deleted, form.dry_run]) body.append(box.name, box.checked);
  body.append("code_page", form.code_page.value);
  [button.disabled, progress.hidden, problem.hidden] = [true, false, true];
  const { status, response } = await send("imports/", body, (share) => { progress.value = share; });
  [button.disabled, progress.hidden] = [false, true];
  if (status === 202) location.assign(`/imports/${response.id}/`);
  else new ApiError(status, response).showIn(problem);
});

addEventListener("beforeunload", (event) => { if (button.disabled) event.preventDefault(); });
