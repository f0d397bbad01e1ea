import { h } from "../dom.js";
import { iconButton } from "./widgets.js";

export function showDialog(title, ...content) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove(), onclick: (event) => event.target === dialog && close() },
    h("div", h("header", h("h2", title), iconButton("no", "Close", close)), content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
