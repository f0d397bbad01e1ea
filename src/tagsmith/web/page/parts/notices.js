import { byId, fill, h } from "../dom.js";

const TOAST_MS = 3000;
const alerts = new Map();
let timer;

/** A passing message, which screen readers speak. */
export function say(message) {
  fill(byId("toast"), h("span", message));
  clearTimeout(timer);
  timer = setTimeout(() => fill(byId("toast")), TOAST_MS);
}

/** A message that stays until it is cleared. `actions` maps buttons' labels to what they do. */
export function showAlert(name, message, actions = {}) {
  if (alerts.get(name)?.firstChild.textContent === message) return;
  clearAlert(name);
  const buttons = Object.entries(actions).map(([label, onclick]) => h("button", { onclick }, label));
  alerts.set(name, byId("alerts").appendChild(h("div.alert", h("span", message), buttons)));
}

export function clearAlert(name) {
  alerts.get(name)?.remove();
  alerts.delete(name);
}
