// The strip beside a timeline that shows where in time you are, and takes you elsewhere.
import { element } from "./dom.js";

const YEAR_PIXELS = 22;
// Past this many pages into a period, a drag leads to a page of it and not to its start.
const DEEP_PAGES = 5;

export class Scrubber {
  /** `go` takes a value for the `page` parameter. */
  constructor(track, periods, pageSize, go) {
    Object.assign(this, { track, pageSize, go, thumb: track.querySelector(".thumb"), at: 0 });
    // A period's room grows with the root of its count, so that a busy year leaves some for the others.
    const total = periods.reduce((sum, period) => sum + Math.sqrt(period[3]), 0);
    let [start, offset] = [0, 0];
    this.periods = periods.map(([name, label, year, count]) => {
      const period = { name, label, year, count, start, offset, length: Math.sqrt(count) / total };
      [start, offset] = [start + period.length, offset + count];
      return period;
    });
    Object.assign(track, { hidden: false, ariaValueMax: periods.length - 1 });
    new ResizeObserver(() => this.drawYears()).observe(track);

    track.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      track.setPointerCapture(event.pointerId);
      track.classList.add("held");
      // Taking hold of the thumb must not move it.
      const { top, height } = this.thumb.getBoundingClientRect();
      this.grip = this.thumb.contains(event.target) ? event.clientY - top - height / 2 : 0;
      if (!this.thumb.contains(event.target)) this.drag(event);
    });
    track.addEventListener("pointermove", (event) => this.isHeld && this.drag(event));
    track.addEventListener("lostpointercapture", () => track.classList.remove("held"));
    track.addEventListener("keydown", (event) => this.onKey(event));
  }

  get isHeld() {
    return this.track.classList.contains("held");
  }

  drawYears() {
    const years = new Map();
    for (const { year, start, count } of this.periods) {
      if (!years.has(year)) years.set(year, { year, start, count: 0 });
      years.get(year).count += count;
    }
    // Where two labels would overlap, the year with more photos keeps its own.
    const kept = [];
    for (const each of [...years.values()].sort((a, b) => b.count - a.count)) {
      if (kept.every(({ start }) => Math.abs(start - each.start) * this.track.clientHeight >= YEAR_PIXELS)) kept.push(each);
    }
    const labels = kept.sort((a, b) => a.start - b.start).map(({ year, start }) => {
      const label = element("span", { className: "year" }, String(year));
      label.style.top = `${100 * start}%`;
      return label;
    });
    this.track.replaceChildren(...labels, this.thumb);
  }

  /** Follow the page. After a jump, wait until it has moved on from where the jump led. */
  show(name, rank) {
    const at = this.periods.findIndex((period) => period.name === name);
    if (this.landing === null) this.landing = scrollY;
    if (this.isHeld || at < 0 || this.landing === scrollY) return;
    const { start, length, offset, count } = this.periods[at];
    this.landing = undefined;
    this.draw(at, start + length * Math.min(Math.max((rank - offset) / count, 0), 1));
    this.thumb.firstElementChild.animate({ opacity: [1, 1, 1, 0], visibility: ["visible", "visible"] }, scrollY ? 1200 : 0);
  }

  draw(at, share) {
    this.at = at;
    this.thumb.style.top = `${100 * share}%`;
    this.thumb.firstElementChild.textContent = this.periods[at].label;
    Object.assign(this.track, { ariaValueNow: at, ariaValueText: this.periods[at].label });
  }

  lead(page) {
    this.landing = null;
    this.go(page);
  }

  drag({ clientY }) {
    const { top, height } = this.track.getBoundingClientRect();
    const share = Math.min(Math.max((clientY - this.grip - top) / height, 0), 1);
    const at = this.periods.findLastIndex(({ start }) => start <= share);
    const { name, start, length, offset, count } = this.periods[at];
    const depth = ((share - start) / length) * count;
    const page = depth > DEEP_PAGES * this.pageSize ? String(Math.floor((offset + depth) / this.pageSize)) : name;
    this.draw(at, share);
    if (page !== this.dragged || this.landing === undefined) this.lead(page);
    this.dragged = page;
  }

  onKey(event) {
    const { periods, at } = this;
    const { year } = periods[at];
    const nextYear = periods.findIndex((period, index) => index > at && period.year !== year);
    const to = {
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      PageUp: periods.findIndex((period) => period.year === periods[at - 1]?.year),
      PageDown: nextYear < 0 ? Infinity : nextYear,
      Home: 0,
      End: Infinity,
    }[event.key];
    if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const index = Math.min(Math.max(to, 0), periods.length - 1);
    this.draw(index, periods[index].start);
    this.lead(periods[index].name);
  }
}
