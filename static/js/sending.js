// Sending files to the REST interface.
import { csrfHeader } from "./api.js";

/** Start a request's form data with the tags and visibility of an upload form. */
export function bodyWith(details) {
  const body = new FormData();
  body.append("visibility", details.get("visibility"));
  for (const tag of details.get("tags").split(/\r?\n/)) body.append("tags", tag);
  return body;
}

// XMLHttpRequest, because fetch does not report the progress of an upload.
export function send(path, body, onProgress) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", `/api/v1/${path}`);
    for (const header of Object.entries(csrfHeader())) request.setRequestHeader(...header);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => resolve(request);
    request.send(body);
  });
}
