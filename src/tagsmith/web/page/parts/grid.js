// Only the rows in sight exist. Browsers cap an element's height, so in a very long grid the scrollbar is a scaled
// map of `offset`, the true distance from the top.

import { clamp, fill, h } from "../dom.js";
import { baseName, percent } from "../text.js";
import { picture } from "./picture.js";

const TALLEST = 8_000_000;
const CELL_WIDTH = 190;
const CAPTION = 24;
const SPARE_ROWS = 2;
const LINE = 40;

export class Grid {
  active = 0;
  #results = null;
  #cells = new Map();
  #offset = 0;
  #scrollTop = 0;
  #columns = 1;
  #rowHeight = 1;

  constructor({ onOpen, signal }) {
    this.onOpen = onOpen;
    this.canvas = h("div", { role: "presentation" });
    this.element = h("div.grid", { role: "listbox", "aria-label": "Photos", tabindex: 0 }, this.canvas);
    this.element.addEventListener("scroll", () => this.#followScrollbar(), { passive: true });
    const sizes = new ResizeObserver(() => this.#resize());
    sizes.observe(this.element);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  get keys() {
    const page = () => this.#columns * Math.max(1, Math.floor(this.element.clientHeight / this.#rowHeight));
    const steps = {
      arrowleft: () => -1,
      arrowright: () => 1,
      arrowup: () => -this.#columns,
      arrowdown: () => this.#columns,
      pageup: () => -page(),
      pagedown: page,
      home: () => -Infinity,
      end: () => Infinity,
    };
    const move = (key) => {
      this.element.focus();
      this.select(this.active + steps[key]());
    };
    return [
      { keys: Object.keys(steps), caps: ["←", "↑", "↓", "→"], label: "move", repeats: true, run: move },
      { keys: ["enter"], label: "review the photo", run: () => this.#open(this.active) },
    ];
  }

  show(results, active) {
    [this.#results, this.active, this.#offset] = [results, active, 0];
    this.#measure();
    this.select(active);
  }

  select(index) {
    if (!this.#results) return;
    this.active = clamp(index, 0, this.#results.total - 1);
    const top = Math.floor(this.active / this.#columns) * this.#rowHeight;
    this.#moveTo(clamp(this.#offset, top + this.#rowHeight - this.element.clientHeight, top));
  }

  /** The total may have changed. */
  update() {
    this.#moveTo(this.#offset);
  }

  get #height() {
    return Math.ceil(this.#results.total / this.#columns) * this.#rowHeight;
  }

  get #scale() {
    const sight = this.element.clientHeight;
    return this.#height > TALLEST ? (this.#height - sight) / (TALLEST - sight) : 1;
  }

  #open(index) {
    const card = this.#results?.at(index);
    if (card) this.onOpen(card, index);
  }

  #measure() {
    const width = this.canvas.clientWidth;
    this.#columns = Math.max(2, Math.floor(width / CELL_WIDTH));
    this.#rowHeight = Math.round((width / this.#columns) * 0.75) + CAPTION;
    this.canvas.style.setProperty("--columns", this.#columns);
    this.canvas.style.setProperty("--row", `${this.#rowHeight}px`);
  }

  #resize() {
    if (!this.#results || !this.canvas.clientWidth) return;
    const [first, within] = [
      Math.floor(this.#offset / this.#rowHeight) * this.#columns,
      this.#offset % this.#rowHeight,
    ];
    this.#measure();
    this.#moveTo(Math.floor(first / this.#columns) * this.#rowHeight + within);
  }

  #moveTo(offset) {
    this.canvas.style.height = `${Math.min(this.#height, TALLEST)}px`;
    this.#offset = clamp(offset, 0, this.#height - this.element.clientHeight);
    const scrollTop = this.#offset / this.#scale;
    if (Math.abs(scrollTop - this.#scrollTop) >= 1 || !scrollTop) {
      this.element.scrollTop = scrollTop; // only if need be, as it stops a scroll in motion
      this.#scrollTop = this.element.scrollTop;
    }
    this.element.onwheel = this.#scale > 1 ? (event) => this.#wheel(event) : null;
    this.#draw();
  }

  /** A notch should move the photos as far as ever, however the scrollbar is scaled. */
  #wheel(event) {
    if (event.ctrlKey) return;
    event.preventDefault();
    this.#moveTo(this.#offset + event.deltaY * [1, LINE, this.element.clientHeight][event.deltaMode]);
  }

  #followScrollbar() {
    if (!this.#results || this.element.scrollTop === this.#scrollTop) return;
    this.#scrollTop = this.element.scrollTop;
    this.#offset = this.#scrollTop * this.#scale;
    this.#draw();
  }

  #draw() {
    const rowAt = (distance) => Math.floor(distance / this.#rowHeight);
    const first = Math.max(0, rowAt(this.#offset) - SPARE_ROWS) * this.#columns;
    const rows = rowAt(this.#offset + this.element.clientHeight) + SPARE_ROWS + 1;
    const end = Math.min(this.#results.total, rows * this.#columns);
    this.#results.want(first, end - 1);

    const [old, shift] = [this.#cells, this.#scale > 1 ? this.#scrollTop - this.#offset : 0];
    this.#cells = new Map();
    for (let index = first; index < end; index++) {
      const card = this.#results.at(index);
      // By file, so that a picture stays when new photos push it along.
      const name = card ? `${card.id} ${card.file}` : index;
      const cell = old.get(name) ?? this.canvas.appendChild(this.#cell(card));
      old.delete(name);
      this.#cells.set(name, cell);
      this.#place(cell, index, card, shift);
    }
    for (const cell of old.values()) cell.remove();
    if (first <= this.active && this.active < end)
      this.element.setAttribute("aria-activedescendant", `cell-${this.active}`);
    else this.element.removeAttribute("aria-activedescendant");
  }

  #cell(card) {
    const cell = h("div.cell", { role: "option", title: card?.file, onclick: () => this.#open(cell.ariaPosInSet - 1) });
    const caption = h("span.caption", h("span", card && baseName(card.file)), h("span.score"));
    return fill(cell, card ? picture(card) : h("span.blank"), caption);
  }

  #place(cell, index, card, shift) {
    const score = card?.score == null ? "" : percent(card.score);
    if (cell.lastChild.lastChild.textContent !== score) cell.lastChild.lastChild.textContent = score;
    cell.id = `cell-${index}`;
    cell.ariaPosInSet = index + 1;
    cell.ariaSetSize = this.#results.total;
    cell.ariaSelected = index === this.active;
    cell.style.left = `${((index % this.#columns) * 100) / this.#columns}%`;
    cell.style.top = `${Math.floor(index / this.#columns) * this.#rowHeight + shift}px`;
  }
}
