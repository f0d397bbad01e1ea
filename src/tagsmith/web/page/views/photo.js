import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { bindKeys } from "../keys.js";
import { action, empty, loader, noPhotos } from "../parts/empty.js";
import { inspect } from "../parts/inspector.js";
import { Trail } from "../parts/trail.js";
import { go, remember } from "../router.js";
import { status } from "../status.js";

/** `at` places a photo in a search. With no photo named, it goes through the untagged ones. */
export function photo(root, { id, at, query, like, untagged }, signal) {
  const frame = fill(root, h("div.frame")).firstChild;
  const isAlone = id && at === undefined;
  const search = id ? { query, like, untagged } : { untagged: true };
  let position = Math.max(0, parseInt(at) || 0);
  let isShown = false;

  async function load() {
    const trail = isAlone
      ? { cards: [], start: 0, total: 1, extend: async () => {} }
      : new Trail(search, position, signal);
    await trail.extend(1);
    if (id && !trail.cards.some((card) => card.id === id)) {
      trail.cards.splice(position - trail.start, 0, await get(`photos/${encodeURIComponent(id)}`, {}, signal));
    }
    return trail;
  }

  function onShow(card, index) {
    position = index;
    if (!isAlone) remember("photo", { id: card.id, ...search, at: `${index}` });
  }

  function show(trail) {
    const first = trail.cards.find((card) => card.id === id) ?? trail.cards[0];
    isShown = Boolean(first);
    if (first) return inspect(frame, trail, first, { onShow, signal });
    const allTagged = empty(
      "yes",
      "Every photo is tagged",
      "Open any photo to review it.",
      action("Browse photos", "photos"),
    );
    fill(frame, status?.photos ? allTagged : noPhotos());
  }

  const reload = loader(frame, signal, load, show);
  on("changed", () => isShown || reload(), signal);
  bindKeys([{ keys: ["escape"], label: "grid", run: () => go("photos", { ...search, at: position }) }], signal);
  reload();
}
