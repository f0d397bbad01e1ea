import { fill, h } from "../dom.js";
import { on } from "../events.js";
import { link } from "../router.js";
import { lookAgain, status } from "../status.js";
import { sentence } from "../text.js";
import { icon } from "./icons.js";

export const empty = (symbol, title, text, ...actions) =>
  h("div.empty", icon(symbol), h("h2", title), h("p", text), h("div.controls", actions));

export const action = (label, view, parameters) => h("a.button", { href: link(view, parameters) }, label);

export const loading = (text = "") => h("div.empty.loading", h("progress", { "aria-label": "Loading" }), h("p", text));

export const failed = (error, retry) =>
  empty("unsure", "That did not work", sentence(error.message), h("button", { onclick: retry }, "Try again"));

export function noPhotos() {
  if (status?.activity) return empty("photos", "Looking for photos", "They appear here as they are found.");
  const again = h("button", { onclick: lookAgain }, "Look again");
  return empty("photos", "No photos to show", sentence(status?.problem || "add some to the folder"), again);
}

/** Why there are no scores, if that is why a view has nothing to show. */
export function notReady() {
  if (!status?.photos) return noPhotos();
  if (status.ready) return null;
  const text = "This fills in once tagsmith has looked at your photos. You can browse them meanwhile.";
  return empty(
    "next",
    status.problem ? "No suggestions yet" : "Still learning",
    text,
    action("Browse photos", "photos"),
  );
}

/** Run `show` once there are scores, and until then say why there are none. */
export function whenReady(element, signal, show) {
  const reason = notReady();
  if (!reason) return show();
  fill(element, reason);
  const waiting = new AbortController();
  const check = () => {
    waiting.abort();
    whenReady(element, signal, show);
  };
  on("changed", check, AbortSignal.any([signal, waiting.signal]));
}

/** Fill an element with what `load` gives. Returns a function that does so again, and drops any earlier try. */
export function loader(element, signal, load, show) {
  let latest;
  return async function reload() {
    latest?.abort();
    latest = new AbortController();
    const current = AbortSignal.any([signal, latest.signal]);
    if (!element.firstChild) fill(element, loading());
    try {
      const result = await load(current);
      if (!current.aborted) show(result);
    } catch (error) {
      if (!current.aborted) fill(element, failed(error, reload));
    }
  };
}
