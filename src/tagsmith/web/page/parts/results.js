import { get } from "../api.js";

const PAGE = 200;
const PAGES_KEPT = 20;

/** A search's photos by position. Only the pages in sight are fetched, and old ones show until new ones come. */
export class Results {
  summary = null;
  #pages = new Map();
  #fresh = new Set();
  #fetching = new Map();

  constructor(search, { onPage, onError, signal }) {
    Object.assign(this, { search, onPage, onError, signal });
  }

  get total() {
    return this.summary?.total ?? 0;
  }

  at(index) {
    return this.#pages.get(Math.floor(index / PAGE))?.[index % PAGE];
  }

  want(first, last) {
    const [from, to] = [first, Math.max(first, last)].map((index) => Math.floor(index / PAGE));
    for (const [page, fetching] of this.#fetching) if (page < from || page > to) fetching.abort();
    for (let page = from; page <= to; page++) {
      if (!this.#fresh.has(page) && !this.#fetching.has(page)) this.#fetch(page);
    }
  }

  expire() {
    this.#fresh.clear();
  }

  async #fetch(page) {
    const fetching = new AbortController();
    const signal = AbortSignal.any([this.signal, fetching.signal]);
    this.#fetching.set(page, fetching);
    this.#fresh.add(page); // now, so that a change while it is on its way has it fetched again
    try {
      this.summary = await get("photos", { ...this.search, offset: page * PAGE, limit: PAGE }, signal);
      this.#keep(page, this.summary.photos);
    } catch (error) {
      if (!signal.aborted) return this.onError(error);
      this.#fresh.delete(page);
    } finally {
      this.#fetching.delete(page);
    }
    if (this.summary && !this.signal.aborted) this.onPage();
  }

  #keep(page, photos) {
    this.#pages.delete(page);
    this.#pages.set(page, photos);
    if (this.#pages.size <= PAGES_KEPT) return;
    const [oldest] = this.#pages.keys();
    this.#pages.delete(oldest);
    this.#fresh.delete(oldest);
  }
}
