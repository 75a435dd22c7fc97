// What part of the net is in view, and the gestures that change it.

const LARGEST_SCALE = 130;
const FLIGHT_MILLISECONDS = 450;
const DRAG_STARTS_AT = 5;
const KEY_STEP = 80;

const isStill = matchMedia("(prefers-reduced-motion: reduce)");

/** Call `step` with a share that eases from 0 to 1. Returns a function that stops it. */
export function animate(step, milliseconds = FLIGHT_MILLISECONDS) {
  const start = performance.now();
  let frame;
  const tick = () => {
    const share = isStill.matches ? 1 : Math.min((performance.now() - start) / milliseconds, 1);
    step(1 - (1 - share) ** 3);
    if (share < 1) frame = requestAnimationFrame(tick);
  };
  tick();
  return () => cancelAnimationFrame(frame);
}

/** `x` and `y` are the place in the middle of the view; `scale` is pixels to a unit of the layout. */
export class Camera {
  x = 0;
  y = 0;
  scale = 10;
  smallestScale = 1;
  #stop = () => {};

  constructor(onMove) {
    this.onMove = onMove;
  }

  moveTo({ x, y, scale }) {
    Object.assign(this, { x, y, scale: this.#allowed(scale) });
    this.onMove();
  }

  flyTo(goal) {
    this.#stop();
    const { x, y, scale } = this;
    this.#stop = animate((share) => this.moveTo({
      x: x + (goal.x - x) * share,
      y: y + (goal.y - y) * share,
      scale: scale * (this.#allowed(goal.scale) / scale) ** share,
    }));
  }

  /** Return the view that shows these places in a box of pixels. */
  framing(places, width, height) {
    const span = (axis) => [Math.min(...places.map((place) => place[axis])), Math.max(...places.map((place) => place[axis]))];
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const margin = Math.min(110, width / 6);
    const scale = Math.min((width - margin) / (right - left + 1.5), (height - margin) / (bottom - top + 1.5));
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.min(Math.max(scale, 0.5), LARGEST_SCALE / 2) };
  }

  pan(across, down) {
    this.#stop();
    this.moveTo({ x: this.x - across / this.scale, y: this.y - down / this.scale, scale: this.scale });
  }

  /** Zoom about a point given in pixels from the middle. */
  zoom(factor, across = 0, down = 0) {
    this.#stop();
    const scale = this.#allowed(this.scale * factor);
    const shift = 1 / this.scale - 1 / scale;
    this.moveTo({ x: this.x + across * shift, y: this.y + down * shift, scale });
  }

  zoomSmoothly(factor) {
    this.flyTo({ x: this.x, y: this.y, scale: this.scale * factor });
  }

  /** Let a canvas be dragged, pinched, scrolled and steered by keys. `onTap` hears what was no drag. */
  steerWith(canvas, onTap) {
    const pointers = new Map();
    const fromMiddle = (x, y) => [x - canvas.clientWidth / 2, y - canvas.clientHeight / 2];
    let travelled = 0;

    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      if (!pointers.size) travelled = 0;
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!pointers.has(pointerId)) return;
      const [lastX, lastY] = pointers.get(pointerId);
      const pivot = [...pointers].find(([id]) => id !== pointerId)?.[1];
      pointers.set(pointerId, [x, y]);
      travelled += Math.hypot(x - lastX, y - lastY);
      this.pan((x - lastX) / pointers.size, (y - lastY) / pointers.size);
      if (pivot) {
        const spread = Math.hypot(x - pivot[0], y - pivot[1]) / (Math.hypot(lastX - pivot[0], lastY - pivot[1]) || 1);
        this.zoom(spread, ...fromMiddle((x + pivot[0]) / 2, (y + pivot[1]) / 2));
      }
    });
    for (const ending of ["pointerup", "pointercancel"]) canvas.addEventListener(ending, (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("click", (event) => travelled < DRAG_STARTS_AT && onTap(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      // A trackpad's pinch arrives as small steps of the wheel with Ctrl held.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.zoom(Math.exp(-pixels / 500), ...fromMiddle(event.offsetX, event.offsetY));
    }, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
      const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
      event.preventDefault();
      if (move) this.pan(move[0] * KEY_STEP, move[1] * KEY_STEP);
      else this.zoomSmoothly(factor);
    });
  }

  #allowed(scale) {
    return Math.min(Math.max(scale, this.smallestScale), LARGEST_SCALE);
  }
}
