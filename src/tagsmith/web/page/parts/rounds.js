// One sheet after another. `fetch(passed, signal)` gives questions ({ word, photos }), best first.

import { decide, settled, unsaved } from "../decisions.js";
import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { bindKeys } from "../keys.js";
import { counted, sameWord } from "../text.js";
import { failed, loading } from "./empty.js";
import { Sheet, SHEET_SIZE } from "./sheet.js";
import { heading, keyButton, wordLabel } from "./widgets.js";

// How long to wait for a sheet that has learned from the last one, before showing photos that are already in hand.
const PATIENCE_MS = 400;

const pairOf = (word, photo) => `${photo} ${word}`;

export class Rounds {
  #inHand = [];
  #history = [];
  #seen = new Set();
  #round = new AbortController();

  constructor(root, { fetch, finished, signal }) {
    Object.assign(this, { root, fetch, finished, signal });
    on("undone", (answers) => this.#goBack(answers), signal);
    this.#advance();
  }

  #begin() {
    this.#round.abort();
    this.#round = new AbortController();
    return AbortSignal.any([this.signal, this.#round.signal]);
  }

  #unseen() {
    for (const { word, photos } of this.#inHand) {
      const cards = photos.filter(({ id }) => !this.#seen.has(pairOf(word, id))).slice(0, SHEET_SIZE);
      if (cards.length) return { word, cards };
    }
    return null;
  }

  /** Photos that were shown but have no saved answer, which the server will go on offering. */
  get #passed() {
    return this.#history.reduce((sum, { cards, answers }) => sum + cards.length - answers.length, unsaved().length);
  }

  async #advance() {
    const signal = this.#begin();
    if (!this.root.firstChild) fill(this.root, loading());
    this.root.ariaBusy = true;
    const fetched = settled().then(async () => (this.#inHand = await this.fetch(this.#passed, this.signal)));
    const patience = this.#unseen() && new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    let failure;
    await Promise.race([fetched, patience ?? fetched]).catch((error) => (failure = error));
    if (signal.aborted) return;
    const round = this.#unseen();
    if (round) return this.#show(round);
    this.root.ariaBusy = null;
    fill(this.root, failure ? failed(failure, () => this.#advance()) : this.finished(this.#history.length > 0));
    on("changed", () => this.#advance(), signal);
  }

  #show({ word, cards, marks }) {
    const tally = h("span.count");
    const count = () => {
      const [yes, no] = [true, false].map((mark) => sheet.marks.filter((each) => each === mark).length);
      fill(tally, `${yes} yes, ${no} no`);
    };
    const sheet = new Sheet(cards, { marks, onChange: count });
    const signal = this.#begin();
    const finish = (answers) => {
      if (signal.aborted) return;
      for (const { id } of cards) this.#seen.add(pairOf(word, id));
      this.#history.push({ word, cards, marks: sheet.marks, answers });
      decide(answers);
      this.#advance();
    };
    const [save, skip] = [() => finish(sheet.answers(word)), () => finish([])];
    const answered = this.#history.flatMap(({ answers }) => answers).length;
    const about = `Does each photo show it? Correct the marks, then save. ${answered ? `${counted(answered, "answer")} so far.` : ""}`;
    const invert = keyButton("Invert", "I", () => (sheet.invert(), sheet.focus()));
    const controls = [tally, invert, keyButton("Skip", "N", skip), keyButton("Save", "Enter", save, ".primary")];
    this.root.ariaBusy = null;
    fill(this.root, heading(wordLabel(word), about, controls), sheet.element).scrollTop = 0;
    sheet.element.ariaLabel = `Candidates for ${word}`;
    count();
    sheet.focus();
    const keys = [
      { keys: ["enter"], label: "save", run: save },
      { keys: ["n"], label: "skip", run: skip },
    ];
    bindKeys([...sheet.keys, ...keys], signal);
  }

  /** An undone sheet comes back as it was marked, so that one slip costs one key. */
  #goBack(undone) {
    const isUndone = ({ photo, word }) => undone.some((each) => each.photo === photo && sameWord(each.word, word));
    const at = this.#history.findLastIndex(({ answers }) => answers.some(isUndone));
    if (at < 0) return this.#advance();
    const [round] = this.#history.splice(at, 1);
    for (const { id } of round.cards) this.#seen.delete(pairOf(round.word, id));
    this.#show(round);
  }
}
