// The small round picture of each concept, fetched only once it is large enough to be seen.

const SIDE = 128;
const AT_ONCE = 4;

export class Covers {
  #ready = new Map();
  #asked = new Set();
  #wanted = [];
  #loading = 0;

  constructor(onLoad) {
    this.onLoad = onLoad;
  }

  get(photo) {
    return this.#ready.get(photo);
  }

  /** Forget what was wanted for an earlier view, so that a fast pan leaves no queue behind. */
  want(photos) {
    this.#wanted = photos.filter((photo) => photo && !this.#asked.has(photo));
    this.#next();
  }

  #next() {
    while (this.#loading < AT_ONCE && this.#wanted.length) {
      const photo = this.#wanted.shift();
      this.#asked.add(photo);
      this.#loading += 1;
      // A concept whose picture cannot be had stays a plain dot.
      this.#load(photo).catch(() => {}).finally(() => {
        this.#loading -= 1;
        this.#next();
      });
    }
  }

  async #load(photo) {
    const picture = await createImageBitmap(await (await fetch(`/api/v1/photos/${photo}/thumbnail/`)).blob());
    const side = Math.min(picture.width, picture.height);
    const disc = new OffscreenCanvas(SIDE, SIDE);
    const pen = disc.getContext("2d");
    pen.arc(SIDE / 2, SIDE / 2, SIDE / 2, 0, 2 * Math.PI);
    pen.clip();
    pen.imageSmoothingQuality = "high";
    pen.drawImage(picture, (picture.width - side) / 2, (picture.height - side) / 2, side, side, 0, 0, SIDE, SIDE);
    picture.close();
    this.#ready.set(photo, disc.transferToImageBitmap());
    this.onLoad();
  }
}
