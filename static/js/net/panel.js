// The panel beside the map: the clusters, or the details of what is chosen.
import { element } from "../dom.js";

export class Panel {
  #request;

  /** `choose` and `point` hear of a concept, pair or cluster that is clicked or pointed at. */
  constructor(root, { choose, point }) {
    Object.assign(this, { root, choose, point, aside: root.querySelector(".panel") });
    root.querySelector("#chosen .close").onclick = () => choose(null);
    this.aside.addEventListener("click", (event) => {
      const choice = this.#choiceOf(event.target);
      if (!choice || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      choose(choice);
      // The link is about to go, and the keyboard's place must not go with it.
      this.aside.focus({ preventScroll: true });
    });
    this.aside.addEventListener("pointerover", (event) => event.pointerType === "mouse" && point(this.#choiceOf(event.target)));
    this.aside.addEventListener("pointerleave", () => point(null));
  }

  listClusters({ clusters }) {
    this.root.querySelector(".legend").replaceChildren(...clusters.map(({ id, name, cover, nodes }) => element("li", {}, element(
      "button",
      { className: `cluster cluster-${id}`, value: id },
      element("img", { src: `/api/v1/photos/${cover}/thumbnail/`, alt: "" }),
      element("span", {}, name, element("span", { className: "hint" }, conceptCount(nodes.length))),
    ))));
  }

  async show(choice, graph, measure) {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const details = choice && (choice.cluster === undefined ? await this.#fetched(choice, measure, signal) : this.#cluster(graph, choice.cluster));
    if (signal.aborted) return;
    this.root.querySelector("#legend").hidden = Boolean(details);
    this.root.querySelector("#chosen").hidden = !details;
    if (details) this.root.querySelector("#details").replaceWith(details);
    this.aside.scrollTop = 0;
  }

  async #fetched({ concept, pair }, measure, signal) {
    const { conceptPage, pairPage } = this.root.dataset;
    const query = new URLSearchParams({ measure, ...(pair ? { a: pair[0], b: pair[1] } : { name: concept }) });
    const html = await fetch(`${pair ? pairPage : conceptPage}?${query}`, { signal }).then((response) => response.text()).catch(() => "");
    const failure = element("p", { id: "details", className: "problem" }, gettext("This could not be opened. Reload the page."));
    return new DOMParser().parseFromString(html, "text/html").getElementById("details") ?? failure;
  }

  #cluster(graph, id) {
    const { name, query, nodes } = graph.clusters.find((cluster) => cluster.id === id);
    const { conceptPage, searchPage } = this.root.dataset;
    const link = (page, parameters, className, ...children) => element("a", { href: `${page}?${new URLSearchParams(parameters)}`, className }, ...children);
    return element(
      "div",
      { id: "details", className: "details" },
      element(
        "header",
        {},
        element("h2", { className: `dotted cluster cluster-${id}` }, name),
        element("div", { className: "row" }, link(searchPage, { q: query }, "button primary small", gettext("See the photos")), element("span", { className: "muted" }, conceptCount(nodes.length))),
      ),
      element("ul", { className: "chips" }, ...nodes.map((node) => element("li", {}, link(conceptPage, { name: node.name }, "chip", node.name)))),
    );
  }

  #choiceOf(target) {
    const { href, value } = target.closest("a, .legend button") ?? {};
    if (value) return { cluster: Number(value) };
    const { pathname, searchParams: query } = new URL(href ?? "/", location);
    if (pathname === this.root.dataset.conceptPage) return { concept: query.get("name") };
    return pathname === this.root.dataset.pairPage ? { pair: [query.get("a"), query.get("b")] } : null;
  }
}

export const conceptCount = (count) => interpolate(ngettext("%s concept", "%s concepts", count), [count.toLocaleString()]);
