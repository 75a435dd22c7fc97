// Zoom, window and level on a case image's full 16-bit pixels, and marking an area of it.
import { element } from "./dom.js";

const LEVELS = 65536;
const MOST_ZOOM = 32;
const MOST_SAMPLES = 4; // along each side of a canvas pixel
const KEY_STEPS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
const numbers = (text) => (text ? text.split(",").map(Number) : null);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class ImageViewer {
  constructor(root, pixels = fetch(root.dataset.pixels)) {
    this.root = root;
    [this.width, this.height] = numbers(root.dataset.size);
    this.region = numbers(root.dataset.region);
    this.level = root.querySelector("[name=level]");
    this.window = root.querySelector("[name=window]"); // the width's logarithm
    this.areaFields = [...(document.getElementById(root.dataset.marks)?.elements.area ?? [])];
    this.canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: gettext("The image. Arrow keys move it, and + and − zoom.") });
    this.load(pixels);
  }

  /** The preview stays if the pixels do not arrive. */
  async load(pixels) {
    const response = await Promise.resolve(pixels).catch(() => null);
    const file = response?.ok && await response.bytes().catch(() => null);
    if (!file) return;
    this.channels = file[1] === "6".charCodeAt(0) ? 3 : 1;
    this.bytes = file.subarray(file.length - this.width * this.height * this.channels * 2);
    this.root.querySelector(".stage").replaceChildren(this.canvas);
    this.root.querySelector(".tools").hidden = false;
    this.listen();
    this.resetGreys();
    new ResizeObserver(() => this.fit()).observe(this.canvas);
  }

  listen() {
    const { root, canvas } = this;
    const middle = () => [canvas.width / 2, canvas.height / 2];
    for (const button of root.querySelectorAll("[data-zoom]")) button.onclick = () => this.zoom(Number(button.dataset.zoom), middle());
    root.querySelector("[data-reset]").onclick = () => { this.resetGreys(); this.fit(); };
    for (const input of [this.level, this.window, ...this.areaFields]) input.oninput = () => this.redraw();
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, this.onCanvas(event));
    };
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey) return;
      if (event.key in KEY_STEPS) this.move(...KEY_STEPS[event.key]);
      else if ("+=-".includes(event.key)) this.zoom(event.key === "-" ? 1 / 1.5 : 1.5, middle());
      else return;
      event.preventDefault();
    };
    canvas.onpointerdown = (down) => {
      canvas.setPointerCapture(down.pointerId);
      let last = this.onCanvas(down);
      const corner = this.inImage(last);
      canvas.onpointermove = (event) => {
        const point = this.onCanvas(event);
        if (root.querySelector("[value=mark]")?.checked) this.mark(corner, this.inImage(point));
        else this.move(point[0] - last[0], point[1] - last[1]);
        last = point;
      };
    };
    canvas.onlostpointercapture = () => { canvas.onpointermove = null; };
  }

  onCanvas(event) {
    return [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
  }

  inImage([x, y]) {
    return [clamp(Math.round((x - this.left) / this.scale), 0, this.width), clamp(Math.round((y - this.top) / this.scale), 0, this.height)];
  }

  resetGreys() {
    const [black, white] = numbers(this.root.dataset.window);
    this.level.value = (black + white) / 2;
    this.window.value = Math.log2(white - black);
  }

  fit() {
    const { canvas } = this;
    canvas.width = Math.max(canvas.clientWidth * devicePixelRatio, 1);
    canvas.height = Math.max(canvas.clientHeight * devicePixelRatio, 1);
    this.scale = this.fitted = Math.min(canvas.width / this.width, canvas.height / this.height);
    this.left = (canvas.width - this.width * this.scale) / 2;
    this.top = (canvas.height - this.height * this.scale) / 2;
    this.redraw();
  }

  zoom(factor, [x, y]) {
    const by = clamp(this.scale * factor, this.fitted / 2, Math.max(MOST_ZOOM, this.fitted)) / this.scale;
    this.scale *= by;
    this.move((x - this.left) * (1 - by), (y - this.top) * (1 - by));
  }

  move(right, down) {
    this.left += right;
    this.top += down;
    this.redraw();
  }

  mark([x1, y1], [x2, y2]) {
    [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)].forEach((value, at) => { this.areaFields[at].value = value; });
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      const context = this.canvas.getContext("2d");
      context.putImageData(this.visiblePixels(), 0, 0);
      if (this.region) this.outline(context, this.region, "#4be0c0", []);
      if (this.areaFields.length) this.outline(context, this.areaFields.map((field) => field.valueAsNumber), "#ffd24d", [6, 4]);
    });
  }

  /** Only what is on the canvas is computed, so a large image moves as smoothly as a small one. */
  visiblePixels() {
    const { canvas, bytes, channels, scale, width, height } = this;
    const span = 2 ** this.window.value;
    const black = this.level.value - span / 2;
    const greys = new Uint8ClampedArray(LEVELS).map((_, value) => ((value - black) / span) * 255);
    const shown = new ImageData(canvas.width, canvas.height);
    const { data } = shown;
    // Averaging keeps thin strokes, such as a burned-in name's, from falling between the samples.
    const samples = clamp(Math.ceil(1 / scale), 1, MOST_SAMPLES);
    const sampled = (length, start, size) => Int32Array.from({ length: length * samples }, (_, at) => {
      const middle = (Math.floor(at / samples) + 0.5 - start) / scale;
      return middle < 0 || middle >= size ? -1 : clamp(Math.floor(((at + 0.5) / samples - start) / scale), 0, size - 1);
    });
    const columns = sampled(canvas.width, this.left, width);
    const rows = sampled(canvas.height, this.top, height);
    for (let y = 0, to = 0; y < rows.length; y += samples) {
      for (let x = 0; x < columns.length; x += samples, to += 4) {
        if (rows[y] < 0 || columns[x] < 0) continue;
        for (let colour = 0; colour < channels; colour++) {
          let sum = 0;
          for (let down = y; down < y + samples; down++) {
            for (let across = x; across < x + samples; across++) {
              const from = ((rows[down] * width + columns[across]) * channels + colour) * 2;
              sum += greys[(bytes[from] << 8) | bytes[from + 1]];
            }
          }
          data[to + colour] = sum / (samples * samples);
        }
        if (channels === 1) data[to + 1] = data[to + 2] = data[to];
        data[to + 3] = 255;
      }
    }
    return shown;
  }

  outline(context, [x, y, width, height], colour, dashes) {
    Object.assign(context, { strokeStyle: colour, lineWidth: 2 * devicePixelRatio });
    context.setLineDash(dashes);
    context.strokeRect(this.left + x * this.scale, this.top + y * this.scale, width * this.scale, height * this.scale);
  }
}
