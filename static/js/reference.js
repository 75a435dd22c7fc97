// Swagger UI draws the OpenAPI schema. Its requests carry the session, so writes need the CSRF token.
const root = document.getElementById("operations");
// What most programs need comes first.
const first = ["photos", "search", "tags", "changes", "status"];
const rank = (subject) => (first.includes(subject) ? first.indexOf(subject) : first.length);

SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  deepLinking: true,
  filter: true,
  plugins: [() => ({ fn: { opsFilter: (all, text) => all.filter((_, name) => name.includes(text.toLowerCase())) } })],
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // It would send the schema's address to an outside service.
  tagsSorter: (a, b) => rank(a) - rank(b) || a.localeCompare(b),
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = document.body.dataset.csrf;
    return request;
  },
});
