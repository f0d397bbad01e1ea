import { h } from "./dom.js";
import { showDialog } from "./parts/dialog.js";

const NAME = "tagsmith.token";
let dialog;

export const token = () => localStorage.getItem(NAME);

/** Keep the token of the address that `serve` printed, and take it out of the address bar. */
export function adoptToken() {
  const given = location.hash.startsWith("#token=") && new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given || /[^!-~]/.test(given)) return;
  localStorage.setItem(NAME, given);
  history.replaceState(null, "", location.pathname);
  dialog?.close();
}

export function askForToken() {
  if (dialog?.open) return;
  const input = h("input", { type: "password", autocomplete: "off", required: true, pattern: "\\s*[!-~]+\\s*" });
  dialog = showDialog(
    "This library needs its token",
    h("p", "Open the address that tagsmith printed when it started, or give the token at the end of it."),
    h("form.stack", { onsubmit }, h("label.field", "Token", input), h("button.primary", "Open the library")),
  );
  input.focus();

  function onsubmit(event) {
    event.preventDefault();
    localStorage.setItem(NAME, input.value.trim());
    dialog.close();
  }
}
