// Selecting photos in the results, by mouse, keyboard and touch. A selection lasts across the
// pages of one search, and as a timeline brings photos and drops them.
import { element } from "./dom.js";

const LONG_PRESS_MILLISECONDS = 450;

class Selector {
  constructor(bar) {
    this.bar = bar;
    this.all = bar.elements.all;
    this.toggle = document.getElementById("start-selecting");
    this.inferred = new Set();
    const search = new URLSearchParams(location.search);
    this.place = JSON.stringify([bar.dataset.member, location.pathname, ...["q", "method", "like", "expand"].map((name) => search.get(name) || null)]);

    // The boxes cover only what is drawn, so these fields speak for them.
    this.fields = ["photos", "unticked"].map((name) => element("input", { type: "hidden", name }));
    bar.append(...this.fields);
    this.toggle.hidden = false;
    this.findBoxes(document);
    this.listen();
    this.restore();
  }

  /** `source` is the page that brought the latest photos. `seen` keeps the ids of those that scroll away, by rank. */
  findBoxes(source) {
    // After a jump, the photos between are unknown, so no range reaches back.
    if (!this.boxes?.some((box) => box.isConnected)) Object.assign(this, { seen: new Map(), anchor: undefined });
    this.boxes = [...document.querySelectorAll(".tick input")];
    for (const id of source?.querySelector("[data-left]")?.dataset.left.split(",") ?? []) this.inferred.add(id);
    for (const [at, box] of this.boxes.entries()) {
      box.removeAttribute("name");
      this.seen.set(this.rankAt(at), box.value);
    }
  }

  rankAt(at) {
    return Number(this.boxes[at].closest(".tile").dataset.rank);
  }

  restore() {
    const kept = JSON.parse(sessionStorage.getItem("selection"));
    const { isAll = false, ticked = [], unticked = [] } = kept?.place === this.place ? kept : {};
    Object.assign(this, { isAll, ticked: new Set(ticked), unticked: new Set(unticked), isOn: isAll || ticked.length > 0 });
    this.draw();
  }

  listen() {
    const grid = this.bar.closest(".found");
    grid.addEventListener("tiles", ({ detail }) => {
      this.findBoxes(detail);
      this.draw();
    });
    this.bar.addEventListener("submit", () => { this.bar.elements.next.value = location.pathname + location.search; });
    grid.addEventListener("click", (event) => this.onClick(event));
    grid.addEventListener("keydown", (event) => this.onKey(event));
    grid.addEventListener("pointerdown", (event) => this.onPress(event));
    grid.addEventListener("contextmenu", (event) => this.isTouch && this.placeOf(event.target) >= 0 && event.preventDefault());
    for (const end of ["pointerup", "pointercancel"]) grid.addEventListener(end, () => clearTimeout(this.pressing));
    this.toggle.addEventListener("click", () => this.start({ isOn: !this.isOn }));
    this.all?.addEventListener("change", () => this.start({ isOn: true, isAll: this.all.checked }));
    this.bar.addEventListener("reset", (event) => {
      event.preventDefault();
      this.start({ isOn: false });
      this.toggle.focus({ preventScroll: true });
    });
    document.addEventListener("keydown", (event) => {
      if (!this.isOn || !this.bar.isConnected || event.target.closest("input:not([type=checkbox]), textarea, select")) return;
      if (event.key === "Escape") this.start({ isOn: false });
      if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        if (this.all) this.start({ isOn: true, isAll: true });
        else this.setRange(this.rankAt(0), this.rankAt(this.boxes.length - 1), true);
      }
    });
  }

  start({ isOn, isAll = false }) {
    Object.assign(this, { isOn, isAll, ticked: new Set(), unticked: new Set(), anchor: undefined });
    this.save();
  }

  placeOf(target) {
    return this.boxes.indexOf(target.closest(".tile")?.querySelector(".tick input"));
  }

  onClick(event) {
    const at = this.placeOf(event.target);
    if (at < 0) return;
    const isBox = event.target === this.boxes[at];
    if (!isBox && !this.isOn && !event.shiftKey && !event.target.closest(".tick")) return;
    // Ctrl-click still opens a photo in a new tab.
    if (!isBox && (event.ctrlKey || event.metaKey)) return;
    if (!isBox) event.preventDefault();
    if (this.wasLongPress) this.draw();
    else this.flip(at, event.shiftKey);
    this.wasLongPress = false;
  }

  onPress(event) {
    const at = this.placeOf(event.target);
    this.isTouch = event.pointerType === "touch";
    this.wasLongPress = false;
    if (!this.isTouch || at < 0) return;
    clearTimeout(this.pressing);
    this.pressing = setTimeout(() => {
      this.wasLongPress = true;
      this.flip(at, this.isOn);
    }, LONG_PRESS_MILLISECONDS);
  }

  onKey(event) {
    const at = this.placeOf(event.target);
    if (at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const to = this.neighbour(at, event.key);
    if (event.key === " " && event.target !== this.boxes[at]) this.flip(at, event.shiftKey);
    else if (to === undefined) return;
    else {
      this.boxes[to].closest(".tile").querySelector("a").focus();
      if (event.shiftKey) this.setRange(this.rankAt(at), this.rankAt(to), true);
    }
    event.preventDefault();
  }

  /** The tile that an arrow key leads to. Rows hold different numbers of tiles. */
  neighbour(at, key) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[key];
    if (!step) return undefined;
    if (key === "ArrowLeft" || key === "ArrowRight") return this.boxes[at + step] && at + step;
    const tiles = this.boxes.map((box) => box.closest(".tile").getBoundingClientRect());
    const from = tiles[at];
    const beyond = tiles.filter((tile) => (tile.top - from.top) * step > 1);
    const rowTop = beyond.at(step > 0 ? 0 : -1)?.top;
    const gap = (tile) => Math.abs(tile.left + tile.right - from.left - from.right);
    const [nearest] = beyond.filter((tile) => tile.top === rowTop).sort((a, b) => gap(a) - gap(b));
    return nearest && tiles.indexOf(nearest);
  }

  isTakenByAll(id) {
    return this.isAll && !this.inferred.has(id);
  }

  has(id) {
    return this.isTakenByAll(id) ? !this.unticked.has(id) : this.ticked.has(id);
  }

  flip(at, isRange) {
    const rank = this.rankAt(at);
    this.setRange(isRange ? this.anchor ?? rank : rank, rank, !this.has(this.boxes[at].value));
  }

  setRange(from, to, isWanted) {
    for (let rank = Math.min(from, to); rank <= Math.max(from, to); rank += 1) {
      const id = this.seen.get(rank);
      const [ids, belongs] = this.isTakenByAll(id) ? [this.unticked, !isWanted] : [this.ticked, isWanted];
      if (belongs) ids.add(id);
      else ids.delete(id);
    }
    Object.assign(this, { anchor: to, isOn: true });
    this.save();
  }

  save() {
    const { place, isAll, ticked, unticked } = this;
    sessionStorage.setItem("selection", JSON.stringify({ place, isAll, ticked: [...ticked], unticked: [...unticked] }));
    this.draw();
  }

  draw() {
    const count = (this.isAll ? Number(this.all.dataset.count) : 0) + this.ticked.size - this.unticked.size;
    document.body.classList.toggle("selecting", this.isOn);
    this.toggle.ariaPressed = String(this.isOn);
    for (const box of this.boxes) box.checked = this.has(box.value);
    if (this.all) this.all.checked = this.isAll;
    [this.ticked, this.unticked].forEach((ids, at) => { this.fields[at].value = [...ids].join(); });
    this.bar.querySelector("[role=status]").textContent = interpolate(gettext("%s selected"), [count.toLocaleString()]);
    // With no exact match, "all" still leads to the page that offers the inferred photos.
    this.bar.querySelector(".primary").disabled = !count && !this.isAll;
    this.bar.elements.download.disabled = !count;
  }
}

function begin() {
  const bar = document.getElementById("selection-bar");
  document.body.classList.remove("selecting");
  if (bar) new Selector(bar);
}
begin();
// The map draws the results again when it moves.
document.addEventListener("results", begin);
