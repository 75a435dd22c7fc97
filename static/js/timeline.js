// Results by date scroll without end. Only the photos near the screen are in the page, and the
// address follows the first one in view.
import { ApiError } from "./api.js";
import { element, fetchPage } from "./dom.js";
import { fillRows } from "./rows.js";
import { Scrubber } from "./scrubber.js";

// In screen heights: how far ahead photos are fetched, and how far off they are dropped.
const AHEAD = 2;
const DROPPED_BEYOND = 5;
// A block of fewer photos cannot fill its rows evenly, so it joins its neighbour.
const SMALLEST_BLOCK = 20;
const REST_MILLISECONDS = 200;

const box = (node) => node.getBoundingClientRect();

class Timeline extends HTMLElement {
  connectedCallback() {
    this.list = this.querySelector(".periods");
    this.problem = element("p", { className: "notice warning", role: "alert", hidden: true });
    this.append(this.problem);
    this.classList.add("scrolls-on");
    this.leaving = new AbortController();
    const track = this.querySelector(".scrubber");
    const periods = track && JSON.parse(this.querySelector("script").textContent);
    this.scrubber = track && new Scrubber(track, periods, Number(this.dataset.pageSize), (page) => this.jump(page));
    history.scrollRestoration = "manual";

    const options = { signal: this.leaving.signal, passive: true };
    addEventListener("scroll", () => this.onScroll(), options);
    addEventListener("resize", () => this.onScroll(this.layOut()), options);
    // Whoever scrolls while photos are still arriving is not pulled back.
    for (const type of ["wheel", "touchmove"]) addEventListener(type, () => { this.arriving = null; }, options);
    this.addEventListener("click", ({ target }) => target.closest(".tile") && this.remember(target.closest(".tile")));

    this.layOut();
    const named = this.querySelector(`.tile[id="${CSS.escape(location.hash.slice(1))}"]`);
    if (named) this.arrive(named, (innerHeight - box(named).height) / 2);
    else this.arrive(this.tileToOpenAt(), history.state?.top);
    this.work();
  }

  disconnectedCallback() {
    this.leaving.abort();
    clearTimeout(this.resting);
  }

  get tiles() {
    return [...this.list.querySelectorAll(".tile")];
  }

  /** Where the bars that stay at the top of the screen end. */
  get covered() {
    return parseFloat(getComputedStyle(this).getPropertyValue("--covered"));
  }

  firstInView() {
    const edge = this.covered + box(this.list.querySelector("h2")).height + 8;
    return this.tiles.find((tile) => box(tile).bottom > edge) ?? this.tiles.at(-1);
  }

  tileToOpenAt() {
    const { opensAt, hasBefore } = this.list.dataset;
    return opensAt ? this.querySelector(`[data-rank="${opensAt}"]`) : hasBefore === undefined ? null : this.tiles[0];
  }

  /** Bring a tile to a height on the screen, and again as the photos around it come. */
  arrive(tile, top = this.covered + box(this.list.querySelector("h2")).height) {
    this.arriving = tile && (() => scrollBy(0, box(tile).top - top));
    this.arriving?.();
  }

  onScroll() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.remember(), REST_MILLISECONDS);
    if (!this.working) this.showDate();
    this.work();
  }

  showDate() {
    const tile = this.firstInView();
    this.classList.toggle("is-under-way", box(this.list).top < this.covered + 1);
    this.scrubber?.show(tile.closest(".period").dataset.period, Number(tile.dataset.rank));
  }

  remember(tile) {
    const address = new URL(location);
    const isAtStart = !("hasBefore" in this.list.dataset) && scrollY < 1;
    tile ??= this.firstInView();
    address.hash = "";
    if (isAtStart) address.searchParams.delete("page");
    else address.searchParams.set("page", tile.dataset.position);
    history.replaceState({ ...history.state, top: isAtStart ? undefined : box(tile).top }, "", address);
  }

  jump(page) {
    this.destination = page;
    this.work();
  }

  /** Fetch what is wanted, one stretch at a time, so that a busy server is never asked twice at once. */
  async work() {
    if (this.working) return;
    this.working = true;
    try {
      for (let side; this.isConnected && (side = this.wanted());) await this.fetchStretch(side);
      this.problem.hidden = true;
    } catch ({ status }) {
      new ApiError(status, { detail: gettext("More photos could not be fetched. Scroll to try again.") }).showIn(this.problem);
    }
    this.working = false;
    this.arriving = null;
    if (this.isConnected) this.showDate();
  }

  wanted() {
    const { top, bottom } = box(this.list);
    if (this.destination) return "at";
    if ("hasAfter" in this.list.dataset && bottom < (1 + AHEAD) * innerHeight) return "after";
    return "hasBefore" in this.list.dataset && top > -AHEAD * innerHeight && "before";
  }

  async fetchStretch(side) {
    const address = new URL(location);
    address.searchParams.set("page", this.destination ?? this.tiles.at(side === "after" ? -1 : 0).dataset.position);
    address.searchParams.set("stretch", side);
    this.destination = null;
    const source = await fetchPage(address, { signal: this.leaving.signal });
    const stretch = source.querySelector(".periods");
    if (!stretch) throw new Error();
    if (side === "at") this.replace(stretch);
    else this.extend(stretch, side === "after");
    this.dispatchEvent(new CustomEvent("tiles", { bubbles: true, detail: source }));
  }

  replace(stretch) {
    if (!stretch.children.length) return location.reload();
    this.list.replaceWith(stretch);
    this.list = stretch;
    this.layOut();
    const tile = this.tileToOpenAt();
    if (Number(tile?.dataset.rank)) this.arrive(tile);
    else {
      this.arrive(null);
      scrollTo(0, 0);
    }
    this.onScroll();
  }

  extend(stretch, isAfter) {
    const anchor = this.firstInView();
    const { top } = box(anchor);
    const flag = isAfter ? "data-has-after" : "data-has-before";
    this.list.toggleAttribute(flag, stretch.hasAttribute(flag) && stretch.children.length > 0);
    // Photos may have come or gone meanwhile. Selecting relies on ranks that follow each other.
    const tiles = [...stretch.querySelectorAll(".tile")];
    const first = Number(this.tiles.at(isAfter ? -1 : 0).dataset.rank) + (isAfter ? 1 : -tiles.length);
    tiles.forEach((tile, at) => { tile.dataset.rank = first + at; });
    const sections = [...stretch.children];
    const [own, next] = isAfter ? [this.list.lastElementChild, sections[0]] : [this.list.firstElementChild, sections.at(-1)];
    if (own.dataset.period === next?.dataset.period) {
      join(own, next.querySelector(".grid"), isAfter);
      sections.splice(sections.indexOf(next), 1);
    }
    if (isAfter) this.list.append(...sections);
    // Small periods share a line. The break keeps those in view on the lines that they have.
    else if (sections.length) this.list.prepend(...sections, element("div", { className: "line-break" }));
    this.layOut();
    scrollBy(0, box(anchor).top - top);
    this.trim();
    scrollBy(0, box(anchor).top - top);
    this.arriving?.();
  }

  trim() {
    const isAbove = (node) => box(node).bottom < -DROPPED_BEYOND * innerHeight;
    const isBelow = (node) => box(node).top > (1 + DROPPED_BEYOND) * innerHeight;
    const parts = [...this.list.querySelectorAll(":scope > *, .grid:not(:only-of-type)")];
    const [above, below] = [parts.filter(isAbove), parts.filter(isBelow)];
    if (above.length) this.list.dataset.hasBefore = "";
    if (below.length) this.list.dataset.hasAfter = "";
    for (const part of [...above, ...below]) part.remove();
    for (const part of this.list.querySelectorAll(".period:not(:has(.tile))")) part.remove();
    for (let part; (part = this.list.querySelector(".line-break:is(:first-child, :last-child)"));) part.remove();
  }

  layOut() {
    const bars = [...document.querySelectorAll(".top, .browse > .heading")].filter((bar) => getComputedStyle(bar).position === "sticky");
    document.documentElement.style.setProperty("--covered", `${bars.reduce((sum, bar) => sum + box(bar).height, 0)}px`);
    for (const grid of this.list.querySelectorAll("[data-cut-short]")) if (grid.children.length >= SMALLEST_BLOCK) fillRows(grid);
  }
}

/** Add a block of photos to one end of its period. */
function join(section, block, isAfter) {
  const neighbour = [...section.querySelectorAll(".grid")].at(isAfter ? -1 : 0);
  const [first, second] = isAfter ? [neighbour, block] : [block, neighbour];
  if (Math.min(first.children.length, second.children.length) >= SMALLEST_BLOCK) return neighbour[isAfter ? "after" : "before"](block);
  neighbour.toggleAttribute("data-cut-short", second.hasAttribute("data-cut-short"));
  neighbour[isAfter ? "append" : "prepend"](...block.children);
  neighbour.classList.remove("filled");
}

customElements.define("photo-timeline", Timeline);
