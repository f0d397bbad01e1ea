import { h } from "../dom.js";
import { link } from "../router.js";
import { picture } from "./picture.js";

/** A row of small photos, each of which opens its own review. */
export const strip = (cards, attributes = {}) =>
  h(
    "div.strip",
    cards.map((card) =>
      h(
        "a",
        { href: link("photo", { id: card.id }), "aria-label": card.file, title: card.file, ...attributes },
        picture(card),
      ),
    ),
  );
