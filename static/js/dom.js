/** Make an element. Children that are strings become text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** Replace part of the page with what the server would draw there now. Return the new part. */
export async function refresh(part) {
  const html = await (await fetch(location.href)).text();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(part.id);
  if (fresh) part.replaceWith(fresh);
  return fresh;
}
