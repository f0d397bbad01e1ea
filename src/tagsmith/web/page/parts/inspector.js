// One photo after another, with its keywords beside it. The trail has cards, start, total and extend(step).

import { get } from "../api.js";
import { settled } from "../decisions.js";
import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { bindKeys } from "../keys.js";
import { go, link } from "../router.js";
import { baseName, number } from "../text.js";
import { loader } from "./empty.js";
import { Keywords } from "./keywords.js";
import { say } from "./notices.js";
import { largePicture, preload } from "./picture.js";
import { strip } from "./strip.js";
import { heading, iconButton, keyButton } from "./widgets.js";

const SIMILAR = 8;

export function inspect(root, trail, first, { onShow, signal }) {
  let [current, shown] = [null, null];

  async function move(step) {
    const from = current;
    const neighbour = () => trail.cards[trail.cards.indexOf(from) + step];
    if (!neighbour()) await trail.extend(step).catch(() => {});
    if (signal.aborted || from !== current) return;
    if (neighbour()) show(neighbour());
    else say(step > 0 ? "That was the last photo" : "This is the first photo");
  }

  function show(card) {
    shown?.abort();
    [current, shown] = [card, new AbortController()];
    const here = AbortSignal.any([signal, shown.signal]);
    const index = trail.cards.indexOf(card);
    const [keywords, panel, facts] = [new Keywords(card.id), h("div"), h("span", describe(card))];
    const accept = () => (keywords.acceptLikely(), move(1));
    const controls = [
      trail.total > 1 && [
        iconButton("previous", "Previous photo", () => move(-1)),
        h("span.count", `${number(trail.start + index + 1)} of ${number(trail.total)}`),
        iconButton("following", "Next photo", () => move(1)),
      ],
      keyButton("Accept likely", "Enter", accept, ".primary"),
    ];
    const stage = h("div.stage", largePicture(card), similar(card, here));
    fill(root, heading(baseName(card.file), facts, controls), h("div.inspector", stage, h("aside", panel)));
    root.closest("main").focus();
    onShow?.(card, trail.start + index);

    const load = (latest) => get(`photos/${card.id}`, {}, latest);
    const reload = loader(panel, here, load, (detail) => {
      if (!keywords.element.isConnected) fill(panel, keywords.element);
      keywords.update(detail);
      fill(facts, describe(detail));
    });
    fill(panel, keywords.element);
    reload().then(() => trail.cards[index + 1] && preload(trail.cards[index + 1], here));
    for (const name of ["saved", "undone", "changed"]) on(name, () => settled().then(reload), here);
    const keys = [
      { keys: ["enter"], label: "accept likely, go on", run: accept },
      {
        keys: ["arrowleft", "arrowright"],
        label: "photo",
        repeats: true,
        run: (key) => move(key === "arrowleft" ? -1 : 1),
      },
      { keys: ["n"], run: () => move(1) },
      { keys: ["l"], label: "similar", run: () => go("photos", { like: card.id }) },
    ];
    bindKeys([...keywords.keys, ...keys], here);
  }

  function showUndone([{ photo }]) {
    const card = photo !== current.id && trail.cards.find(({ id }) => id === photo);
    if (card) show(card);
  }

  on("undone", showUndone, signal);
  show(first);
}

function describe({ file, captured, copies = [] }) {
  const folder = file.includes("/") ? `In ${file.slice(0, file.lastIndexOf("/"))}` : "In the top folder";
  const taken = captured && `taken ${captured.replace(/^(\d+):(\d+):/, "$1-$2-")}`;
  return [folder, taken, copies.length && `also ${copies.join(", ")}`].filter(Boolean).join(" · ");
}

function similar({ id }, signal) {
  const row = strip([]);
  get("photos", { like: id, limit: SIMILAR + 1 }, signal).then(
    ({ photos }) => row.replaceWith(strip(photos.filter((card) => card.id !== id).slice(0, SIMILAR))),
    () => {}, // the panel beside it says what is wrong
  );
  const all = h("a", { href: link("photos", { like: id }) }, "Show all");
  return h("section.similar", { "aria-label": "Similar photos" }, h("header", h("h2", "Similar photos"), all), row);
}
