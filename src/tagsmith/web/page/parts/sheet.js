// A contact sheet: one screen of photos to judge for one word. Each is marked true, false, or null for no answer.

import { clamp, fill, h } from "../dom.js";
import { baseName, percent } from "../text.js";
import { icon } from "./icons.js";
import { enlarge, picture } from "./picture.js";
import { iconButton } from "./widgets.js";

const KEYS = [..."qwerasdfzxcv"]; // three rows of the keyboard, for the three rows of the sheet
export const SHEET_SIZE = KEYS.length;
const EVEN_ODDS = 0.5; // starting from the likelier answer leaves the fewest keys to press

export class Sheet {
  #active = 0;

  /** When `isPicking`, photos start with no answer, and can only be accepted. */
  constructor(cards, { marks, isPicking = false, onChange }) {
    Object.assign(this, { cards, isPicking, onChange });
    this.marks = marks ?? cards.map(({ score }) => (isPicking ? null : score >= EVEN_ODDS));
    this.boxes = cards.map((card, index) => this.#box(card, index));
    this.element = h("div.sheet", { role: "group", "aria-label": "Candidates" }, cards.map(this.#tile, this));
    this.element.classList.toggle("picking", isPicking);
    cards.forEach((_, index) => this.#draw(index));
  }

  get keys() {
    const press = (key, { shiftKey }) => this.#press(KEYS.indexOf(key), shiftKey);
    const judging = [
      { keys: [], caps: ["Shift", "Q…V"], label: "not sure" },
      { keys: ["i"], label: "invert", run: () => this.invert() },
    ];
    return [
      { keys: KEYS, caps: ["Q…V"], label: this.isPicking ? "pick" : "yes or no", run: press },
      ...(this.isPicking ? [] : judging),
      { keys: ["arrowleft", "arrowright", "arrowup", "arrowdown"], repeats: true, run: (key) => this.#move(key) },
      { keys: ["space"], run: (_, { shiftKey }) => this.#press(this.#active, shiftKey) },
      { keys: ["o"], label: "enlarge", run: () => enlarge(this.cards[this.#active]) },
    ];
  }

  answers(word) {
    const all = this.cards.map(({ id }, index) => ({ photo: id, word, accepted: this.marks[index] }));
    return all.filter(({ accepted }) => accepted !== null);
  }

  invert() {
    this.marks.forEach((mark, index) => mark !== null && this.#mark(index, !mark));
  }

  focus() {
    this.boxes[this.#active].focus();
  }

  #box(card, index) {
    const attributes = {
      role: "checkbox",
      "aria-label": card.file,
      "aria-keyshortcuts": KEYS[index].toUpperCase(),
      "data-passes-keys": true,
      title: card.file,
      onclick: (event) => this.#press(index, event.shiftKey),
      onfocus: () => (this.#active = index),
      onmissing: () => this.#mark(index, null), // Enter must not vouch for a photo that could not be seen
    };
    return h("button.box", attributes, picture(card), h("kbd", KEYS[index].toUpperCase()), h("span.badge"));
  }

  #tile(card, index) {
    const byPointer = { tabindex: -1, onmousedown: (event) => event.preventDefault() };
    return h(
      "div.tile",
      this.boxes[index],
      h(
        "div.caption",
        h("span", baseName(card.file)),
        card.score != null && !this.isPicking && h("span.score", percent(card.score)),
        !this.isPicking && iconButton("unsure", "Not sure", () => this.#press(index, true), byPointer),
        iconButton("enlarge", "Enlarge", () => enlarge(card), byPointer),
      ),
    );
  }

  #press(index, isUnsure) {
    if (index >= this.cards.length) return;
    const mark = this.marks[index];
    if (this.isPicking || isUnsure) this.#mark(index, mark === null ? true : null);
    else this.#mark(index, !mark);
    this.boxes[index].focus();
  }

  #move(key) {
    const columns = getComputedStyle(this.element).gridTemplateColumns.split(" ").length;
    const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
    this.boxes[clamp(this.#active + step, 0, this.cards.length - 1)].focus();
  }

  #mark(index, mark) {
    this.marks[index] = mark;
    this.#draw(index);
    this.onChange();
  }

  #draw(index) {
    const [box, mark] = [this.boxes[index], this.marks[index]];
    box.ariaChecked = mark ?? (this.isPicking ? false : "mixed");
    box.dataset.mark = mark === null ? "unsure" : mark ? "yes" : "no";
    fill(box.lastChild, (mark || !this.isPicking) && icon(box.dataset.mark));
  }
}
