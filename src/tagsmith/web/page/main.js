import { undo } from "./decisions.js";
import { on } from "./events.js";
import { bindKeys } from "./keys.js";
import { showHelp } from "./parts/help.js";
import { buildSidebar, markView } from "./parts/sidebar.js";
import { go, startRouter } from "./router.js";
import { poll } from "./status.js";
import { adoptToken } from "./token.js";
import { audit } from "./views/audit.js";
import { browse } from "./views/browse.js";
import { next } from "./views/next.js";
import { photo } from "./views/photo.js";
import { teach } from "./views/teach.js";
import { vocabulary } from "./views/vocabulary.js";
import { word } from "./views/word.js";
import { write } from "./views/write.js";

const VIEWS = [
  { name: "photos", title: "Photos", show: browse },
  { name: "next", title: "What next", show: next },
  { name: "word", title: "By word", show: word },
  { name: "photo", title: "By photo", show: photo },
  { name: "teach", title: "Teach a word", show: teach },
  { name: "vocabulary", title: "Vocabulary", show: vocabulary },
  { name: "audit", title: "Audit", show: audit },
  { name: "write", title: "Write", show: write },
];
const DIGITS = VIEWS.map((_, index) => `${index + 1}`);

function search() {
  go("photos");
  document.querySelector("[type=search]").focus();
}

adoptToken();
buildSidebar(VIEWS);
bindKeys([
  { keys: DIGITS, caps: [`1–${VIEWS.length}`], label: "go to a view", run: (digit) => go(VIEWS[digit - 1].name) },
  { keys: ["/"], label: "search", run: search },
  { keys: [], caps: ["Esc"], label: "leave a text box" },
  { keys: ["u", "ctrl+z"], caps: ["U"], label: "undo", hint: true, run: undo },
  { keys: ["?"], label: "keys", hint: true, run: showHelp },
]);
on("saved", poll);
await poll();
startRouter(VIEWS, markView);
