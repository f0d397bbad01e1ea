import { h } from "../dom.js";
import { described, keyCaps } from "../keys.js";
import { showDialog } from "./dialog.js";

export function showHelp() {
  const { here, everywhere } = described();
  const list = (title, bindings) =>
    bindings.length > 0 && [
      h("h3", title),
      h(
        "dl.keys",
        bindings.map((binding) => [h("dt", keyCaps(binding)), h("dd", binding.label)]),
      ),
    ];
  showDialog("Keys", list("In this view", here), list("Everywhere", everywhere));
}
