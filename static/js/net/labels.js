// Placing names so that none covers another.

const CELL = 64;
const LONGEST = 28;

export const shortened = (name) => ([...name].length > LONGEST ? `${[...name].slice(0, LONGEST - 1).join("")}…` : name);

/** The boxes taken so far, each `[left, top, right, bottom]`, filed by the cells that they touch. */
export class Room {
  #cells = new Map();

  constructor(width, height) {
    Object.assign(this, { width, height });
  }

  take(box) {
    for (const key of this.#keys(box)) this.#cells.set(key, [...(this.#cells.get(key) ?? []), box]);
  }

  isFree(box) {
    const [left, top, right, bottom] = box;
    const touches = (other) => left < other[2] && other[0] < right && top < other[3] && other[1] < bottom;
    const isInside = left >= 0 && top >= 0 && right <= this.width && bottom <= this.height;
    return isInside && !this.#keys(box).some((key) => this.#cells.get(key)?.some(touches));
  }

  /** Take a place below, above, beside or at a corner of a dot. Return its middle, or nothing if all are taken. */
  placeBeside(x, y, radius, width, height) {
    const [across, down] = [radius + width / 2 + 2, radius + height / 2 + 1];
    const sides = [[0, down], [0, -down], [across, 0], [-across, 0]];
    const corners = [1, -1].flatMap((way) => [[way * width / 2, down], [way * width / 2, -down], [way * across, radius], [way * across, -radius]]);
    for (const [right, below] of [...sides, ...corners]) {
      const [middleX, middleY] = [x + right, y + below];
      const box = [middleX - width / 2, middleY - height / 2, middleX + width / 2, middleY + height / 2];
      if (this.isFree(box)) {
        this.take(box);
        return [middleX, middleY];
      }
    }
  }

  #keys([left, top, right, bottom]) {
    const keys = [];
    for (let column = Math.floor(left / CELL); column <= right / CELL; column++) {
      for (let row = Math.floor(top / CELL); row <= bottom / CELL; row++) keys.push(column * 4096 + row);
    }
    return keys;
  }
}
