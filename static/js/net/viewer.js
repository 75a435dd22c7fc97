// The map of the concept net. Its whole state is in the address, so a view can be shared.
import { api } from "../api.js";
import { complete } from "../completion.js";
import { element } from "../dom.js";
import { Camera } from "./camera.js";
import { Covers } from "./covers.js";
import { Graph } from "./graph.js";
import { readPalette } from "./palette.js";
import { Pane } from "./pane.js";
import { conceptCount, Panel } from "./panel.js";

// More lines than this hide each other. Exports have them all.
const MOST_EDGES = 5000;
const COMPLETIONS = 8;
const SETTINGS = ["measure", "compare", "edges"];

const root = document.getElementById("net");
const controls = document.getElementById("net-controls");
const focusButton = document.getElementById("focus");
const figures = [...root.querySelectorAll(".pane")];

const redraw = (options) => panes.forEach((pane) => pane.redraw(options));
const scene = {
  camera: new Camera(() => redraw({ isMoving: true })),
  covers: new Covers(() => redraw()),
  palette: readPalette(root),
  chosen: null,
  pointed: null,
  focused: undefined,
};
const panes = figures.map((figure) => new Pane(figure.querySelector("canvas"), scene));
const panel = new Panel(root, { choose: (choice) => choose(choice, { isFlying: true }), point });
let graphs = [];
let loading;
let chosenSide = 0; // In a comparison, the map whose measure the panel shows.

function point(choice) {
  if (JSON.stringify(choice) === JSON.stringify(scene.pointed)) return;
  scene.pointed = choice;
  redraw();
}

function choose(choice, { isFlying = false, isRemembered = true, side = chosenSide } = {}) {
  chosenSide = choice && graphs[side] ? side : 0;
  const { focused } = scene;
  scene.chosen = choice && graphs[0]?.partFor(choice).nodes.length ? choice : null;
  scene.pointed = null;
  // A link of the concept in focus can be opened without leaving it.
  if (focused && !scene.chosen?.pair?.includes(focused)) focusOn(scene.chosen?.concept);
  else if (!focused && isFlying && scene.chosen) scene.camera.flyTo(framing(scene.chosen));
  focusButton.hidden = !focused && scene.chosen?.concept === undefined;
  panel.show(scene.chosen, graphs[0], controls[SETTINGS[chosenSide]].value);
  if (isRemembered) history.pushState(null, "", address());
  redraw();
}

/** Show only one concept and its neighbours or, without a name, everything again. */
function focusOn(name) {
  const centre = graphs[0]?.byName.get(name)?.home;
  scene.focused = centre && name;
  focusButton.ariaPressed = String(Boolean(centre));
  graphs.forEach((graph, side) => {
    graph.gather(scene.focused, centre);
    panes[side].show(graph);
  });
  scene.camera.flyTo(framing(centre && { concept: name }));
}

function changeFocus(name) {
  focusOn(name);
  history.replaceState(null, "", address());
}

/** Return the view that holds a choice, or everything, in every pane. */
function framing(choice) {
  const places = graphs.flatMap((graph) => (choice ? graph.partFor(choice).nodes : graph.nodes));
  return scene.camera.framing(places.length ? places : [{ x: 0, y: 0 }], figures[0].clientWidth, figures[0].clientHeight);
}

const chosenSettings = () => SETTINGS.filter((name) => controls[name].selectedIndex > 0).map((name) => [name, controls[name].value]);

function address() {
  const { concept, pair, cluster } = scene.chosen ?? {};
  const choice = Object.entries({ concept, a: pair?.[0], b: pair?.[1], cluster, focus: scene.focused, side: chosenSide || undefined });
  const query = new URLSearchParams([...chosenSettings(), ...choice.filter(([, value]) => value !== undefined)]);
  return query.size ? `?${query}` : location.pathname;
}

async function openAddress() {
  const query = new URLSearchParams(location.search);
  const before = SETTINGS.map((name) => controls[name].value).join();
  for (const name of SETTINGS) {
    controls[name].value = query.get(name);
    controls[name].selectedIndex = Math.max(controls[name].selectedIndex, 0);
  }
  const isSame = graphs.length && before === SETTINGS.map((name) => controls[name].value).join();
  if (!isSame && !(await load())) return;
  if (scene.focused || query.has("focus")) focusOn(query.get("focus"));
  const choices = { concept: { concept: query.get("concept") }, a: { pair: [query.get("a"), query.get("b")] }, cluster: { cluster: Number(query.get("cluster")) } };
  choose(choices[Object.keys(choices).find((name) => query.has(name))], { isFlying: true, isRemembered: false, side: Number(query.get("side")) });
}

/** Fetch and show what the controls ask for. Return whether that came to pass. */
async function load() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const selects = [controls.measure, controls.compare].filter((select) => select.value);
  const queries = selects.map(({ value }) => new URLSearchParams({ measure: value, edges: controls.edges.value }));
  const isFirst = !graphs.length;
  figures.forEach((figure) => { figure.ariaBusy = "true"; });
  try {
    const answers = await Promise.all(queries.map((query) => api(`concepts/net/?${query}&most_edges=${MOST_EDGES}`, { signal })));
    figures[1].hidden = answers.length < 2;
    graphs = answers.map((answer) => new Graph(answer, figures[0].clientHeight > figures[0].clientWidth));
  } catch (error) {
    if (!signal.aborted) figures[0].querySelector("figcaption").replaceChildren(element("span", { className: "problem" }, error.message));
    return false;
  } finally {
    if (!signal.aborted) figures.forEach((figure) => { figure.ariaBusy = "false"; });
  }
  graphs.forEach((graph, side) => {
    panes[side].show(graph);
    const title = graphs.length > 1 || controls.measure.selectedIndex > 0 ? [element("strong", {}, selects[side].selectedOptions[0].text)] : [];
    figures[side].querySelector("figcaption").replaceChildren(...title, summary(graph, graphs[1 - side]));
  });
  panel.listClusters(graphs[0]);
  for (const link of document.querySelectorAll("[data-export]")) link.search = queries[0];
  for (const link of document.querySelectorAll(".concept-views .tabs a")) link.search = new URLSearchParams(chosenSettings());
  const whole = framing(null);
  scene.camera.smallestScale = whole.scale / 2;
  if (isFirst) scene.camera.moveTo(whole);
  else focusOn(scene.focused);
  return true;
}

function summary(graph, other) {
  const [drawn, all] = [graph.edges.length.toLocaleString(), graph.edgeCount.toLocaleString()];
  if (!graph.edgeCount) return `${conceptCount(graph.nodes.length)} · ${gettext("this measure links none of them")}`;
  const links = drawn === all ? interpolate(ngettext("%s link", "%s links", graph.edgeCount), [all]) : interpolate(gettext("the shortest %s of %s links"), [drawn, all]);
  const shared = other && interpolate(gettext("%s in both"), [graph.overlap(other).toLocaleString(undefined, { style: "percent" })]);
  return [conceptCount(graph.nodes.length), links, shared].filter(Boolean).join(" · ");
}

panes.forEach((pane, side) => {
  const { canvas } = pane;
  const choiceAt = (event) => pane.choiceAt(event.offsetX, event.offsetY);
  scene.camera.steerWith(canvas, (event) => {
    const choice = choiceAt(event);
    if (event.detail < 2 && (choice || scene.chosen)) choose(choice, { side });
  });
  canvas.addEventListener("dblclick", () => (scene.chosen?.concept === undefined ? scene.camera.zoomSmoothly(2) : changeFocus(scene.chosen.concept)));
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons) return;
    point(choiceAt(event));
    canvas.classList.toggle("pointing", Boolean(scene.pointed));
  });
  canvas.addEventListener("pointerleave", () => point(null));
  new ResizeObserver(() => pane.redraw()).observe(canvas);
});

const finder = document.getElementById("find-concept");
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase();
function matching(text) {
  const wanted = folded(text);
  const rank = (node) => (folded(node.name) === wanted) + folded(node.name).startsWith(wanted);
  const nodes = (graphs[0]?.nodes ?? []).filter((node) => folded(node.name).includes(wanted));
  return nodes.sort((a, b) => rank(b) - rank(a)).slice(0, COMPLETIONS).map((node) => ({ label: node.name, note: node.count.toLocaleString() }));
}
function goTo({ label }) {
  finder.value = "";
  choose({ concept: label }, { isFlying: true });
}
complete(finder, { suggest: async (text) => matching(text), choose: goTo });
finder.addEventListener("input", () => finder.setCustomValidity(""));
finder.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !finder.value.trim()) return;
  const [best] = matching(finder.value);
  finder.setCustomValidity(best ? "" : gettext("No concept has that in its name."));
  if (finder.reportValidity()) goTo(best);
});

controls.addEventListener("change", async () => {
  // Each measure has clusters of its own.
  if (await load()) choose(scene.chosen?.cluster === undefined ? scene.chosen : null);
});
focusButton.onclick = () => changeFocus(scene.focused ? undefined : scene.chosen?.concept);
document.getElementById("zoom-in").onclick = () => scene.camera.zoomSmoothly(1.7);
document.getElementById("zoom-out").onclick = () => scene.camera.zoomSmoothly(1 / 1.7);
document.getElementById("zoom-fit").onclick = () => changeFocus();
root.addEventListener("keydown", (event) => event.key === "Escape" && scene.chosen && choose(null));
addEventListener("popstate", openAddress);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  scene.palette = readPalette(root);
  redraw();
});
openAddress();
