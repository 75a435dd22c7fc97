// Calls to the REST interface, as the signed-in member.

export const csrfHeader = () => ({ "X-CSRFToken": document.body.dataset.csrf });

export class ApiError extends Error {
  constructor(status, body) {
    const causes = body?.detail ?? Object.values(body ?? {}).flat().join(" ");
    super(causes || gettext("The site did not answer. Try again."));
    this.status = status;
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
