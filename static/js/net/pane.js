// One drawing of the net on a canvas.
import { animate } from "./camera.js";
import { Room, shortened } from "./labels.js";

const PICTURE_FROM_RADIUS = 8;
const LARGEST_RADIUS = 44;
const DIMMED = 0.22;
const WASH_SIDE = 192;
const EDGE_REACH = 5;
// A canvas paints about this many pixels of line in a frame. Beyond it, the weakest edges wait
// until the view rests.
const INK_WHILE_MOVING = 120_000;
const REST_MILLISECONDS = 140;

export class Pane {
  #frame = 0;
  #rest = 0;
  #widths = new Map();
  #stopMorph = () => {};

  /** `scene` is shared by panes: its camera, covers and palette, and what is chosen and pointed at. */
  constructor(canvas, scene) {
    Object.assign(this, { canvas, scene, pen: canvas.getContext("2d", { alpha: false }) });
  }

  /** Show a graph. Concepts glide from where the last one had them. */
  show(graph) {
    const before = this.graph?.byName;
    this.graph = graph;
    this.wash = null;
    this.#stopMorph();
    const starts = graph.nodes.map((node) => before?.get(node.name)?.at ?? node);
    this.#stopMorph = animate((share) => {
      graph.nodes.forEach((node, index) => {
        const { x, y } = starts[index];
        node.at = { x: x + (node.x - x) * share, y: y + (node.y - y) * share };
      });
      this.redraw({ isMoving: true });
    }, before ? 700 : 1);
  }

  redraw({ isMoving = false } = {}) {
    if (isMoving) {
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => {
        this.#rest = 0;
        this.redraw();
      }, REST_MILLISECONDS);
    }
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.graph && this.canvas.clientWidth) this.#draw();
    });
  }

  /** Return the concept or the pair at a pixel. */
  choiceAt(x, y) {
    const gap = (node) => Math.hypot(node.left - x, node.top - y) - node.radius;
    const node = (this.drawnNodes ?? []).reduce((best, each) => (!best || gap(each) < gap(best) ? each : best), null);
    if (node && gap(node) < 4) return { concept: node.name };
    const edge = this.drawnEdges?.find(({ a, b }) => {
      const [across, down] = [b.left - a.left, b.top - a.top];
      const along = ((x - a.left) * across + (y - a.top) * down) / (across ** 2 + down ** 2);
      return along > 0 && along < 1 && Math.hypot(a.left + along * across - x, a.top + along * down - y) < EDGE_REACH;
    });
    return edge ? { pair: [edge.a.name, edge.b.name] } : null;
  }

  #draw() {
    const { canvas, pen, graph, scene } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const [columns, rows] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.globalAlpha = 1;
    pen.fillStyle = scene.palette.ground;
    pen.fillRect(0, 0, width, height);

    const { x, y, scale } = scene.camera;
    for (const node of graph.nodes) {
      node.left = (node.at.x - x) * scale + width / 2;
      node.top = (node.at.y - y) * scale + height / 2;
      node.radius = Math.max(Math.min(scale * 0.54, LARGEST_RADIUS), 2.2) * (0.65 + 0.7 * node.size);
    }
    const [chosen, pointed] = [scene.chosen, scene.pointed].map((choice) => graph.partFor(choice ?? {}));
    const lit = new Set([...chosen.nodes, ...pointed.nodes]);
    const isDimming = chosen.nodes.length > 0 || scene.pointed?.cluster !== undefined;
    const inFocus = new Set(graph.neighbourhood(scene.focused));
    const isShown = (node) => !scene.focused || inFocus.has(node);
    const isInView = ({ left, top, radius }) => left > -radius && top > -radius && left < width + radius && top < height + radius;
    const isAside = ({ a, b }) => Math.max(a.left, b.left) < 0 || Math.min(a.left, b.left) > width || Math.max(a.top, b.top) < 0 || Math.min(a.top, b.top) > height;
    const opacityOf = (node) => (isDimming && !lit.has(node) ? DIMMED : 1);

    const nodes = graph.nodes.filter((node) => isShown(node) && isInView(node));
    const edges = graph.edges.filter((edge) => isShown(edge.a) && isShown(edge.b) && !isAside(edge));
    const litEdges = [...chosen.edges, ...pointed.edges].filter(({ a, b }) => isShown(a) && isShown(b));
    // Among thousands of faint lines, a click on the ground would always hit one.
    this.drawnEdges = [...chosen.edges, ...(edges.length < 1200 ? edges : [])];
    this.drawnNodes = nodes;

    if (!scene.focused) this.#drawWash(width, height, isDimming ? 0.4 : 1);
    this.#drawEdges(edges, (isDimming && !scene.focused ? 0.3 : 1) * Math.min(0.6, 14 / Math.sqrt(edges.length + 300)));
    this.#drawLitEdges(litEdges);
    const marked = new Set([scene.chosen, scene.pointed].flatMap((choice) => choice?.pair ?? [choice?.concept]));
    const rank = (node) => marked.has(node.name) * 2 + lit.has(node);
    const byImportance = nodes.toSorted((a, b) => rank(b) - rank(a));
    for (const node of byImportance.toReversed()) this.#drawNode(node, opacityOf(node), marked.has(node.name));
    this.#drawLabels(byImportance, new Room(width, height), opacityOf, marked);
    scene.covers.want(byImportance.filter((node) => node.radius >= PICTURE_FROM_RADIUS).map((node) => node.cover));
  }

  /** A soft tint under each cluster, painted once at a low resolution and stretched. */
  #drawWash(width, height, opacity) {
    const { pen, graph, scene: { camera, palette } } = this;
    if (this.wash?.palette !== palette) {
      const reach = Math.max(...graph.nodes.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)])) + 10;
      const picture = new OffscreenCanvas(WASH_SIDE, WASH_SIDE);
      const brush = picture.getContext("2d");
      brush.setTransform(WASH_SIDE / reach / 2, 0, 0, WASH_SIDE / reach / 2, WASH_SIDE / 2, WASH_SIDE / 2);
      brush.globalAlpha = 0.3;
      for (const { x, y, cluster } of graph.nodes) {
        const colour = palette.clusters.get(cluster);
        brush.fillStyle = brush.createRadialGradient(x, y, 0, x, y, 3.6);
        for (const share of [0, 0.25, 0.5, 0.75, 1]) brush.fillStyle.addColorStop(share, `rgb(from ${colour} r g b / ${(1 - share ** 2) ** 2})`);
        brush.fillRect(x - 5, y - 5, 10, 10);
      }
      this.wash = { picture, reach, palette };
    }
    const { picture, reach } = this.wash;
    pen.globalAlpha = 0.24 * opacity;
    const side = 2 * reach * camera.scale;
    pen.drawImage(picture, (-reach - camera.x) * camera.scale + width / 2, (-reach - camera.y) * camera.scale + height / 2, side, side);
  }

  #drawEdges(edges, opacity) {
    const { pen, scene: { palette } } = this;
    let ink = this.#rest ? INK_WHILE_MOVING : Infinity;
    // A line no wider than one pixel of the screen takes the canvas's fast path.
    pen.lineWidth = 1 / Math.max(devicePixelRatio, 1);
    const paths = new Map();
    for (const { a, b } of edges) {
      ink -= Math.hypot(a.left - b.left, a.top - b.top);
      if (ink < 0) break;
      const colour = a.cluster === b.cluster ? palette.clusters.get(a.cluster) : palette.line;
      const path = paths.get(colour) ?? paths.set(colour, new Path2D()).get(colour);
      path.moveTo(a.left, a.top);
      path.lineTo(b.left, b.top);
    }
    for (const [colour, path] of paths) {
      pen.globalAlpha = Math.min(opacity / pen.lineWidth, 1) * (colour === palette.line ? 0.55 : 1);
      pen.strokeStyle = colour;
      pen.stroke(path);
    }
  }

  #drawLitEdges(edges) {
    const { pen, scene: { palette } } = this;
    const crowding = Math.min(1, 5 / Math.sqrt(edges.length));
    pen.globalAlpha = 0.85 * crowding;
    for (const { a, b, strength } of edges) {
      pen.lineWidth = (1.2 + 2 * strength) * crowding;
      pen.strokeStyle = pen.createLinearGradient(a.left, a.top, b.left, b.top);
      pen.strokeStyle.addColorStop(0, palette.clusters.get(a.cluster));
      pen.strokeStyle.addColorStop(1, palette.clusters.get(b.cluster));
      pen.beginPath();
      pen.moveTo(a.left, a.top);
      pen.lineTo(b.left, b.top);
      pen.stroke();
    }
  }

  #drawNode({ left, top, radius, cluster, cover }, opacity, isMarked) {
    const { pen, scene: { palette, covers } } = this;
    const disc = (size, colour, alpha) => {
      Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
      pen.beginPath();
      pen.arc(left, top, size, 0, 2 * Math.PI);
      pen.fill();
    };
    const colour = palette.clusters.get(cluster);
    const picture = radius >= PICTURE_FROM_RADIUS && covers.get(cover);
    if (isMarked) disc(radius + 7, colour, 0.3);
    if (radius > 5 || isMarked) disc(radius + 1.5, palette.ground, 1);
    disc(radius, colour, opacity);
    if (picture) {
      const inner = radius - Math.max(2, radius / 10);
      disc(inner, palette.ground, 1);
      pen.globalAlpha = opacity;
      pen.drawImage(picture, left - inner, top - inner, 2 * inner, 2 * inner);
    }
  }

  #drawLabels(nodes, room, opacityOf, marked) {
    const { pen, scene: { palette } } = this;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5, strokeStyle: palette.ground, fillStyle: palette.text });
    const unmarked = nodes.findIndex((node) => !marked.has(node.name));
    nodes.forEach((node, index) => {
      // Marked names go first and may cover dots. The others keep off those large enough to matter.
      if (index === unmarked) {
        for (const { left, top, radius } of nodes.filter((each) => each.radius > 7 && opacityOf(each) === 1)) room.take([left - radius * 0.8, top - radius * 0.8, left + radius * 0.8, top + radius * 0.8]);
      }
      if (opacityOf(node) < 1 && node.radius < PICTURE_FROM_RADIUS) return;
      const size = marked.has(node.name) ? 15 : Math.round(11 + 3 * node.size);
      const font = `${marked.has(node.name) ? 700 : 500} ${size}px ${palette.font}`;
      const text = shortened(node.name);
      // Far out, names keep their distance, so that the shape of the net shows through.
      const air = node.radius < 7 ? 14 : 4;
      const place = room.placeBeside(node.left, node.top, node.radius - (air - 4) / 2, this.#widthOf(text, font) + air, size + air);
      if (!place) return;
      Object.assign(pen, { font, globalAlpha: Math.max(opacityOf(node), 0.3) });
      pen.strokeText(text, ...place);
      pen.fillText(text, ...place);
    });
  }

  #widthOf(text, font) {
    if (!this.#widths.has(font + text)) {
      this.pen.font = font;
      this.#widths.set(font + text, this.pen.measureText(text).width);
    }
    return this.#widths.get(font + text);
  }
}
