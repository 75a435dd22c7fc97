// Calls to the REST interface, as the signed-in member.

import { element } from "./dom.js";

// Signing in again, perhaps in another tab, renews the cookie but not the page.
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? document.body.dataset.csrf });

export class ApiError extends Error {
  constructor(status, body) {
    const causes = body?.detail ?? Object.values(body ?? {}).flat().join(" ");
    const signedOut = gettext("You are signed out. Sign in, then come back to this tab and try again.");
    super(status === 401 ? signedOut : causes || gettext("The site did not answer. Try again."));
    this.status = status;
  }

  /** Signing in happens in another tab, so that what was typed or chosen in this one stays. */
  showIn(place, more = "") {
    const link = element("a", { href: document.body.dataset.signIn, target: "_blank" }, gettext("Sign in"));
    place.replaceChildren(`${this.message} ${more} `, this.status === 401 ? link : "");
    place.hidden = false;
  }
}

/** Send `body` as JSON, or as it is if it is form data. Throws an ApiError with a message to show. */
export async function api(path, { method = "GET", body, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(`/api/v1/${path}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: { ...csrfHeader(), ...(isJson && { "Content-Type": "application/json" }) },
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok) throw new ApiError(response?.status, answer);
  return answer;
}
