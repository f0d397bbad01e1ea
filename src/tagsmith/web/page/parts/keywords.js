// One photo's keywords and suggestions. Answers show at once, and rows keep their places while scores change.

import { decide, unsaved } from "../decisions.js";
import { clamp, fill, h } from "../dom.js";
import { status } from "../status.js";
import { percent, readable, sameWord } from "../text.js";
import { wordInput } from "./completion.js";
import { icon } from "./icons.js";
import { strip } from "./strip.js";
import { iconButton, meter, wordLabel } from "./widgets.js";

export class Keywords {
  #own = [];
  #rows = [];
  #verdicts = new Map();
  #active = 0;

  constructor(photo) {
    this.photo = photo;
    this.adding = wordInput("Add a keyword", (word) => this.#answer([word], true));
    this.chips = h("ul.chips", { "aria-label": "Keywords" });
    this.list = h("ul.suggestions", { "aria-label": "Suggestions" });
    this.evidence = h("section.evidence", { "aria-label": "Evidence" });
    this.element = h("div.stack", h("h2", "Keywords"), this.chips, this.adding.element, h("h2", "Suggestions"));
    this.element.append(this.list, this.evidence);
  }

  get keys() {
    const answer = (accepted) => {
      if (!this.#rows.length) return;
      this.#answer([this.#rows[this.#active].word], accepted);
      if (accepted !== null) this.#select(this.#active + 1);
    };
    const move = (key) => this.#select(this.#active + (key === "arrowup" ? -1 : 1));
    return [
      { keys: ["arrowup", "arrowdown"], label: "word", repeats: true, run: move },
      { keys: ["y"], label: "yes", run: () => answer(true) },
      { keys: ["x"], label: "no", run: () => answer(false) },
      { keys: ["backspace"], label: "clear", run: () => answer(null) },
      { keys: ["a"], label: "add", run: () => this.adding.input.focus() },
    ];
  }

  update({ keywords, confirmed, rejected, suggestions }) {
    this.#own = keywords;
    this.#verdicts = new Map([...confirmed.map((word) => [word, true]), ...rejected.map((word) => [word, false])]);
    for (const { photo, word, accepted } of unsaved()) if (photo === this.photo) this.#note(word, accepted);
    for (const suggestion of suggestions) {
      const row = this.#rows.find(({ word }) => word === suggestion.word);
      if (row)
        row.score = suggestion.score; // but not `likely`: Enter accepts what the user saw as likely
      else this.#rows.push({ ...suggestion, likely: suggestion.likely && !this.hasBeenShown });
    }
    this.hasBeenShown = this.#rows.length > 0;
    this.#draw();
  }

  acceptLikely() {
    const open = this.#rows.filter(({ word, likely }) => likely && !this.#verdicts.has(word));
    this.#answer(
      open.map(({ word }) => word),
      true,
    );
  }

  #note(word, accepted) {
    const spelled = [...this.#own, ...this.#verdicts.keys()].find((each) => sameWord(each, word)) ?? word;
    if (accepted === null) this.#verdicts.delete(spelled);
    else this.#verdicts.set(spelled, accepted);
  }

  #answer(words, accepted) {
    const changed = words.filter((word) => (this.#verdicts.get(word) ?? null) !== accepted);
    for (const word of changed) this.#note(word, accepted);
    decide(changed.map((word) => ({ photo: this.photo, word, accepted })));
    this.#draw();
  }

  #select(index) {
    this.#active = clamp(index, 0, this.#rows.length - 1);
    this.#draw();
    this.list.children[this.#active].focus();
  }

  #draw() {
    const place = [...this.list.children].findIndex((row) => row.contains(document.activeElement));
    const words = new Set([...this.#own, ...this.#verdicts.keys()]);
    fill(this.chips, words.size ? [...words].map(this.#chip, this) : h("li.quiet", "None yet"));
    const nothing = h("li.quiet", status?.ready ? "Nothing to suggest" : "They come once tagsmith has learned");
    fill(this.list, this.#rows.length ? this.#rows.map(this.#row, this) : nothing);
    this.list.children[place]?.focus({ preventScroll: true });
    this.#drawEvidence(this.#rows[this.#active]);
  }

  #chip(word) {
    const verdict = this.#verdicts.get(word);
    const change =
      verdict === undefined
        ? iconButton("no", `Reject ${readable(word)}`, () => this.#answer([word], false))
        : iconButton("undo", `Clear the answer for ${readable(word)}`, () => this.#answer([word], null));
    const mark = verdict === undefined ? null : verdict ? "yes" : "no";
    const spoken = mark && h("span.unseen", verdict ? "confirmed" : "rejected");
    return h("li.chip", { "data-mark": mark }, verdict && icon("yes"), wordLabel(word), spoken, change);
  }

  #row({ word, score, likely }, index) {
    const verdict = this.#verdicts.get(word);
    const button = (accepted, symbol, verb) =>
      iconButton(
        symbol,
        `${verb} ${readable(word)}`,
        () => this.#answer([word], verdict === accepted ? null : accepted),
        {
          "aria-pressed": `${verdict === accepted}`,
          "data-mark": symbol,
        },
      );
    return h(
      likely ? "li.likely" : "li",
      { tabindex: -1, "aria-current": index === this.#active && "true", onclick: () => this.#select(index) },
      h("span.two-lines", wordLabel(word), likely && h("small", "likely")),
      meter(score),
      h("span.score", percent(score)),
      button(true, "yes", "Accept"),
      button(false, "no", "Reject"),
    );
  }

  #drawEvidence(row) {
    if (row === this.explained) return;
    this.explained = row;
    fill(
      this.evidence,
      h("h2", "Why ", h("q", row.word.split("|").pop())),
      h(
        "p.quiet",
        row.examples.length ? "The closest photos that have it:" : "By its name alone: no photo has it yet.",
      ),
      strip(row.examples),
    );
  }
}
