import { get } from "../api.js";

const REACH = 200;

/** The photos around one place in a search. It keeps its order, although answers change what the search finds. */
export class Trail {
  cards = [];
  total = 0;
  #end;

  constructor(search, at, signal) {
    Object.assign(this, { search, signal });
    this.start = this.#end = Math.max(0, at - REACH / 2);
  }

  /** The pages overlap, since photos that were answered may have left the search and pulled the rest forward. */
  async extend(step) {
    if (step < 0 && !this.start) return;
    const offset = Math.max(0, step < 0 ? this.start - REACH : this.#end - (this.cards.length && REACH));
    const limit = step < 0 ? this.start - offset : this.#end + REACH - offset;
    const page = await get("photos", { ...this.search, offset, limit }, this.signal);
    const known = new Set(this.cards.map(({ id }) => id));
    const found = page.photos.filter(({ id }) => !known.has(id) && known.add(id));
    if (step < 0) [this.cards, this.start] = [[...found, ...this.cards], offset];
    else [this.cards, this.#end] = [[...this.cards, ...found], Math.max(this.#end, offset + page.photos.length)];
    this.total = Math.max(this.total, page.total);
  }
}
