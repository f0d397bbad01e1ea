import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { bindKeys } from "../keys.js";
import { wordInput } from "../parts/completion.js";
import { action, empty, loader, whenReady } from "../parts/empty.js";
import { picture } from "../parts/picture.js";
import { Rounds } from "../parts/rounds.js";
import { SHEET_SIZE } from "../parts/sheet.js";
import { heading, wordLabel } from "../parts/widgets.js";
import { go, link } from "../router.js";
import { counted, readable } from "../text.js";

const MOST_CANDIDATES = 1000;
const WORDS_OFFERED = 60;

export function word(root, { word }, signal) {
  whenReady(root, signal, () => (word ? review(root, word, signal) : choose(root, signal)));
}

function review(root, word, signal) {
  async function fetch(passed, signal) {
    const limit = Math.min(passed + 3 * SHEET_SIZE, MOST_CANDIDATES);
    return [{ word, photos: await get("candidates", { word, limit }, signal) }];
  }
  const onward = () => [action("Choose another word", "word"), action("What next", "next")];
  const finished = () =>
    empty("yes", `No more photos for “${readable(word)}”`, "You have been through them.", onward());
  bindKeys([{ keys: ["escape"], label: "another word", run: () => go("word") }], signal);
  new Rounds(fill(root, h("div.frame")).firstChild, { fetch, finished, signal });
}

function choose(root, signal) {
  const { element, input } = wordInput("Find a word", (word) => go("word", { word }));
  const offers = h("div.scroll");
  fill(
    root,
    heading("Review by word", "Judge a dozen photos at a time. These words have the most waiting.", element),
    offers,
  );
  input.focus();

  const offer = ({ word, candidates, photos }) =>
    h(
      "a.card",
      { href: link("word", { word }) },
      photos.length > 0 && picture(photos[0]),
      h("span", h("strong.two-lines", wordLabel(word)), h("small", counted(candidates, "likely photo"))),
    );
  function show(words) {
    const waiting = words
      .filter(({ candidates }) => candidates)
      .sort((one, other) => other.candidates - one.candidates);
    const text = "Type any word above to see its best candidates, or teach a new one.";
    const nothing = empty("word", "No word has likely photos waiting", text, action("Teach a word", "teach"));
    fill(offers, waiting.length ? h("div.cards", waiting.slice(0, WORDS_OFFERED).map(offer)) : nothing);
  }
  loader(offers, signal, (latest) => get("vocabulary", {}, latest), show)();
}
