// A binding is { keys, run, label?, caps?, repeats? }. Those with a label are listed at the foot of the page.

import { byId, fill, h } from "./dom.js";

const CAPS = { arrowleft: "←", arrowright: "→", arrowup: "↑", arrowdown: "↓", escape: "Esc", backspace: "⌫" };
const layers = [];

const capOf = (name) => CAPS[name] ?? name[0].toUpperCase() + name.slice(1);

export const keyCaps = (binding) => (binding.caps ?? binding.keys.map(capOf)).map((cap) => h("kbd", cap));

/** The labelled bindings: the view's, and those that work everywhere. */
export function described() {
  const [everywhere, ...here] = layers.map((layer) => layer.filter(({ label }) => label));
  return { everywhere, here: here.reverse().flat() };
}

/** Later layers come first. One lasts until its signal aborts. */
export function bindKeys(bindings, signal) {
  if (signal?.aborted) return;
  layers.push(bindings);
  showHints();
  signal?.addEventListener("abort", () => {
    layers.splice(layers.indexOf(bindings), 1);
    showHints();
  });
}

function showHints() {
  const { here, everywhere } = described();
  const hints = [...here, ...everywhere.filter(({ hint }) => hint)];
  fill(
    byId("hints"),
    hints.map((binding) => h("span", keyCaps(binding), binding.label)),
  );
}

function nameOf(event) {
  if (event.key === " ") return "space";
  if (/^Digit/.test(event.code) && !event.shiftKey) return event.code.slice(5); // AZERTY has digits only with Shift
  const isOtherScript = /^[^\x00-\x7f]$/.test(event.key) && /^Key/.test(event.code);
  const name = (isOtherScript ? event.code.slice(3) : event.key).toLowerCase();
  return event.ctrlKey || event.metaKey ? `ctrl+${name}` : name;
}

function belongsToControl(target, name) {
  if (target.matches("input:not([type=checkbox]), select")) return true;
  return ["enter", "space"].includes(name) && target.matches("a, input, summary, button:not([data-passes-keys])");
}

addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.altKey || ((event.ctrlKey || event.metaKey) && (event.shiftKey || /^Digit/.test(event.code)))) return;
  const name = nameOf(event);
  if (belongsToControl(event.target, name)) {
    if (name === "escape") byId("view").focus();
    return;
  }
  const binding = layers
    .toReversed()
    .flat()
    .find(({ keys }) => keys.includes(name));
  if (!binding) return;
  event.preventDefault();
  if (!event.repeat || binding.repeats) binding.run(name, event); // a held key must not answer for unseen photos
});
