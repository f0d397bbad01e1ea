import { h } from "../dom.js";
import { icon } from "./icons.js";

export const iconButton = (name, label, onclick, attributes = {}) =>
  h("button.icon", { type: "button", "aria-label": label, title: label, onclick, ...attributes }, icon(name));

export const keyButton = (label, cap, onclick, kind = "") =>
  h(`button${kind}`, { type: "button", onclick }, label, h("kbd", { "aria-hidden": "true" }, cap));

/** A keyword, with its parents in a quieter colour. */
export function wordLabel(word) {
  const levels = word.split("|");
  const leaf = levels.pop();
  const parents = levels.map((level) => [h("bdi", level), " › "]);
  return h("span.word", levels.length > 0 && h("span.parent", parents), h("bdi", leaf));
}

export function meter(share) {
  const bar = h("span");
  bar.style.width = `${Math.min(share, 1) * 100}%`;
  return h("span.meter", { "aria-hidden": "true" }, bar);
}

export const heading = (title, about, ...controls) =>
  h("header.heading", h("div", h("h1", title), about && h("p", about)), h("div.controls", controls));

export const tabs = (label, choices) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    choices.map(({ title, href, isCurrent }) => h("a", { href, "aria-current": isCurrent && "true" }, title)),
  );
