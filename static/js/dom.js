/** Make an element. Children that are strings become text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** Fetch a page as a document. Throws an error with a `status` if the site gives none. */
export async function fetchPage(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { "X-Requested-With": "fetch", ...options.headers } });
  const status = new URL(response.url).pathname === document.body.dataset.signIn ? 401 : response.status;
  if (status === 401 || status >= 500) throw Object.assign(new Error(response.statusText), { status });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Replace parts of the page with what the server would draw there now. Return the first new one. */
export async function refresh(...parts) {
  const page = await fetchPage(location.href);
  return parts.map((part) => {
    const fresh = page.getElementById(part.id);
    const hadFocus = part.contains(document.activeElement);
    if (fresh) part.replaceWith(fresh);
    else if (part.dataset.refresh === "page") location.reload();
    if (hadFocus) fresh?.querySelector("button, a")?.focus();
    return fresh;
  })[0];
}
