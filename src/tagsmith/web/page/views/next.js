import { get } from "../api.js";
import { settled } from "../decisions.js";
import { fill, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { action, empty, loader, whenReady } from "../parts/empty.js";
import { inspect } from "../parts/inspector.js";
import { Rounds } from "../parts/rounds.js";
import { tabs } from "../parts/widgets.js";
import { go, link } from "../router.js";

export function next(root, { by }, signal) {
  const byPhoto = by === "photo";
  const frame = h("div.frame");
  const choices = [
    { title: "Words", href: link("next"), isCurrent: !byPhoto },
    { title: "Photos", href: link("next", { by: "photo" }), isCurrent: byPhoto },
  ];
  const about = h("span.quiet", "The answers that would teach tagsmith most");
  fill(root, h("div.toolbar.slim", tabs("Kind of question", choices), about), frame);
  const switchKind = () => go("next", { by: !byPhoto && "photo" });
  bindKeys([{ keys: ["p"], label: byPhoto ? "words" : "photos", run: switchKind }], signal);
  whenReady(frame, signal, () => (byPhoto ? askAboutPhotos : askAboutWords)(fill(frame), signal));
}

function noQuestions(other) {
  const text = "Teach a new word, or write what tagsmith has learned to your files.";
  return empty("yes", "No more questions here", text, other, action("Teach a word", "teach"), action("Write", "write"));
}

function askAboutWords(frame, signal) {
  new Rounds(frame, {
    fetch: async (_, latest) => (await get("questions", {}, latest)).words,
    finished: () => noQuestions(action("Go through photos", "next", { by: "photo" })),
    signal,
  });
}

function askAboutPhotos(frame, signal) {
  const trail = {
    cards: [],
    start: 0,
    total: 0,
    async extend(step) {
      if (step < 0) return;
      await settled();
      const { photos } = await get("questions", {}, signal);
      this.total = this.cards.push(...photos.filter(({ id }) => !this.cards.some((card) => card.id === id)));
    },
  };
  function show() {
    if (trail.total) inspect(frame, trail, trail.cards[0], { signal });
    else fill(frame, noQuestions());
  }
  loader(frame, signal, () => trail.extend(1), show)();
}
