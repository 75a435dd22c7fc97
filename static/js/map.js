// The map of a search. Moving it puts its view into the search as a `box:` filter.
import { ApiError } from "./api.js";
import { element, fetchPage } from "./dom.js";

const MARKER_PIXELS = 48;
const NEAREST_PIXELS = 58;
// A view of one spot still shows the town around it.
const FIRST_ZOOM_AT_MOST = 12;
const REST_MILLISECONDS = 250;
const DOUBLE_CLICK_MILLISECONDS = 600;
const REDRAWN = ["results-heading", "facets", "found"];

const settings = JSON.parse(document.getElementById("map-settings")?.textContent ?? "null");
const problem = document.getElementById("map-problem");

const boundsOf = ([west, south, east, north]) => L.latLngBounds([south, west], [north, east + (west > east ? 360 : 0)]);

class PhotoMap {
  constructor() {
    this.map = L.map("map", { attributionControl: false, zoomControl: false, maxZoom: settings.lastZoom, worldCopyJump: true });
    L.control.zoom({ zoomInTitle: gettext("Zoom in"), zoomOutTitle: gettext("Zoom out") }).addTo(this.map);
    // Tile servers ask who is calling. They learn the site's name, and not the search.
    L.tileLayer(settings.tiles, { maxZoom: settings.lastZoom, referrerPolicy: "strict-origin" }).addTo(this.map);
    this.markers = L.layerGroup().addTo(this.map);
    // A box that came from this map was rounded, and must still fit at the same zoom.
    const fit = settings.chosen ? { padding: [-2, -2] } : { padding: [MARKER_PIXELS, MARKER_PIXELS], maxZoom: FIRST_ZOOM_AT_MOST };
    this.map.fitBounds(boundsOf(settings.box), fit);
    if (history.state?.map) this.map.setView(...history.state.map, { animate: false });
    this.update(false);

    // A change of size also ends in `moveend`, but is nobody's wish to narrow the search.
    let isMoved = false;
    this.map.on("movestart", () => { isMoved = true; });
    this.map.on("moveend", () => {
      clearTimeout(this.resting);
      this.resting = setTimeout(() => {
        this.update(isMoved);
        isMoved = false;
      }, REST_MILLISECONDS);
    });
  }

  /** The view as west,south,east,north, to a fraction of a pixel. */
  get box() {
    const bounds = this.map.getBounds();
    const digits = Math.ceil(Math.log10(2 ** this.map.getZoom())) + 1;
    const isWhole = bounds.getEast() - bounds.getWest() >= 359;
    const [west, east] = isWhole ? [-180, 180] : [bounds.getWest(), bounds.getEast()].map((edge) => L.Util.wrapNum(edge, [-180, 180], true));
    return [west, bounds.getSouth(), east, bounds.getNorth()].map((edge) => edge.toFixed(digits).replace(/\.?0+$/, "")).join();
  }

  async update(narrows) {
    if (narrows) {
      this.asking?.abort();
      settings.chosen = this.box;
    }
    if (narrows || !this.asking) this.asking = new AbortController();
    const { signal } = this.asking;
    try {
      await Promise.all([this.drawClusters(signal), narrows && this.narrow(signal)]);
      problem.hidden = true;
    } catch ({ status }) {
      if (!signal.aborted) new ApiError(status).showIn(problem);
    }
  }

  async narrow(signal) {
    const address = new URL(location);
    const query = settings.queryUpToBox + this.box;
    address.searchParams.set("q", query);
    address.searchParams.delete("page");
    address.hash = "";
    const page = await fetchPage(address, { signal });
    if (!page.getElementById("found")) throw new Error();
    history.replaceState({ map: [this.map.getCenter(), this.map.getZoom()] }, "", address);
    document.querySelector(".search-box [name=q]").value = query;
    for (const id of REDRAWN) document.getElementById(id).replaceWith(page.getElementById(id));
    // Beside the map, the new photos start at their top.
    if (getComputedStyle(problem.parentElement).position === "sticky") scrollTo(0, 0);
    document.dispatchEvent(new Event("results"));
  }

  async drawClusters(signal) {
    const address = new URL(location);
    for (const [name, value] of Object.entries({ q: settings.query, clusters: settings.chosen ?? this.box, zoom: this.map.getZoom() })) address.searchParams.set(name, value);
    const response = await fetch(address, { signal });
    if (!response.ok || response.redirected) throw Object.assign(new Error(), { status: response.redirected ? 401 : response.status });
    const { results } = await response.json();
    const hadFocus = this.map.getPane("markerPane").contains(document.activeElement);
    this.markers.clearLayers();
    for (const cluster of this.merged(results)) this.markers.addLayer(this.markerOf(cluster));
    if (hadFocus) this.map.getContainer().focus();
  }

  /** Clusters in neighbouring cells can lie close together. The larger takes in the smaller. */
  merged(clusters) {
    const kept = [];
    for (const { count, cover, thumbnail, latitude, longitude, box } of clusters.sort((a, b) => b.count - a.count)) {
      // The world repeats sideways, and the copy in view is wanted.
      const turn = 360 * Math.round((this.map.getCenter().lng - longitude) / 360);
      const bounds = boundsOf(box.map((edge, at) => (at % 2 ? edge : edge + turn)));
      const place = L.latLng(latitude, longitude + turn);
      const point = this.map.project(place);
      const near = kept.find((each) => Math.max(Math.abs(each.point.x - point.x), Math.abs(each.point.y - point.y)) < NEAREST_PIXELS);
      if (near) Object.assign(near, { count: near.count + count, bounds: near.bounds.extend(bounds) });
      else kept.push({ count, cover, thumbnail, bounds, place, point });
    }
    return kept;
  }

  markerOf({ count, cover, thumbnail, bounds, place }) {
    const picture = element("img", { src: thumbnail, alt: "", draggable: false });
    const shown = count.toLocaleString();
    const html = count === 1
      ? element("a", { href: `/photos/${cover}/`, ariaLabel: gettext("Open this photo"), draggable: false }, picture)
      : element("button", { ariaLabel: interpolate(gettext("%s photos: zoom in"), [shown]) }, picture, element("span", { className: "badge" }, shown));
    const icon = L.divIcon({ html, className: "cluster", iconSize: [MARKER_PIXELS, MARKER_PIXELS] });
    const fit = { padding: [MARKER_PIXELS, MARKER_PIXELS], maxZoom: Math.max(this.map.getZoom() + 2, FIRST_ZOOM_AT_MOST) };
    return L.marker(place, { icon, keyboard: false }).on("click", () => count > 1 && this.zoomTo(bounds, fit));
  }

  /** The second half of a double click must not zoom as well, on the spot that the cluster has left. */
  zoomTo(bounds, fit) {
    this.map.doubleClickZoom.disable();
    setTimeout(() => this.map.doubleClickZoom.enable(), DOUBLE_CLICK_MILLISECONDS);
    this.map.fitBounds(bounds, fit);
  }
}

if (settings) new PhotoMap();
