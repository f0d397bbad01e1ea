// Steps are saved one at a time, in order, while the page goes on. One that fails holds back those after it.

import { post } from "./api.js";
import { emit, on } from "./events.js";
import { clearAlert, say, showAlert } from "./parts/notices.js";
import { counted, readable, sentence } from "./text.js";

const UNDO = Symbol("undo");
const queue = [];
let working = null;
let hasFailed = false;

export const unsaved = () => queue.filter((step) => step !== UNDO).flat();

/** Resolves when the queue is empty, or stuck. */
export const settled = () => working ?? Promise.resolve();

export function decide(answers) {
  if (!answers.length) return;
  queue.push(answers);
  say(describe(answers));
  work();
}

export function undo() {
  queue.push(UNDO);
  if (hasFailed && !working) undoUnsaved();
  else work();
}

function work() {
  working ??= drain().finally(() => {
    working = null;
    emit("saving");
  });
  emit("saving");
}

async function drain() {
  while (queue.length) {
    try {
      if (queue[0] === UNDO) tellUndone(await post("undo"));
      else await post("decisions", { answers: queue[0] });
    } catch (error) {
      if (queue[0] !== UNDO) return showFailure(error);
      say(`Could not undo: ${error.message}`); // never sent twice, as the first try may have worked
    }
    queue.shift();
    emit("saved");
  }
  recover();
}

function showFailure(error) {
  hasFailed = true;
  const message = `${counted(unsaved().length, "decision")} not saved. ${sentence(error.message)}`;
  showAlert("saving", message, { "Try again": work, Discard: discard });
}

function recover() {
  hasFailed = false;
  clearAlert("saving");
}

/** What never reached the server is taken back without it. */
function undoUnsaved() {
  for (let at; (at = queue.indexOf(UNDO)) > 0;) tellUndone(queue.splice(at - 1, 2)[0]);
  work();
}

function discard() {
  if (working) return;
  const answers = unsaved();
  queue.length = 0;
  emit("undone", answers);
  work();
}

function tellUndone(answers) {
  say(answers.length ? `Undone: ${describe(answers)}` : "Nothing to undo");
  if (answers.length) emit("undone", answers);
}

function describe(answers) {
  const words = [...new Set(answers.map(({ word }) => word))];
  const tally = (accepted, verb) => {
    const count = answers.filter((answer) => answer.accepted === accepted).length;
    return count && (answers.length > 1 ? `${count} ${verb}` : verb);
  };
  const tallies = [tally(true, "accepted"), tally(false, "rejected"), tally(null, "cleared")].filter(Boolean);
  return `${words.length > 3 ? counted(words.length, "word") : words.map(readable).join(", ")} – ${tallies.join(", ")}`;
}

on("reconnected", () => hasFailed && work());
addEventListener("beforeunload", (event) => queue.length && event.preventDefault());
