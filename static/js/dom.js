/** Make an element. Children that are strings become text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** Replace parts of the page with what the server would draw there now. Return the first new one. */
export async function refresh(...parts) {
  const html = await (await fetch(location.href)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  return parts.map((part) => {
    const fresh = page.getElementById(part.id);
    const hadFocus = part.contains(document.activeElement);
    if (fresh) part.replaceWith(fresh);
    else if (part.dataset.refresh === "page") location.reload();
    if (hadFocus) fresh?.querySelector("button, a")?.focus();
    return fresh;
  })[0];
}
