import { get, post } from "./api.js";
import { emit } from "./events.js";
import { clearAlert, showAlert } from "./parts/notices.js";
import { sentence } from "./text.js";

const BUSY_MS = 700;
const IDLE_MS = 3000;

export let status = null;
let timer;
let polls = 0;
let isLost = false;

export async function poll() {
  clearTimeout(timer);
  const turn = ++polls;
  const answer = await get("status").catch((error) => error);
  if (turn !== polls) return;
  if (answer instanceof Error) {
    isLost = true;
    showAlert("connection", `${sentence(answer.message)} This page will carry on as soon as it can.`);
  } else update(answer);
  timer = setTimeout(poll, isLost || status.activity ? BUSY_MS : IDLE_MS);
}

export async function lookAgain() {
  await post("refresh").catch(() => {}); // the poll reports a server that has gone
  await poll();
}

function update(now) {
  const before = status;
  const wasLost = isLost;
  [status, isLost] = [now, false];
  clearAlert("connection");
  if (now.problem && now.photos) showAlert("problem", `Indexing stopped: ${now.problem}`, { "Try again": lookAgain });
  else clearAlert("problem");
  emit("status", now);
  if (wasLost) emit("reconnected");
  const differs = (name) => now[name] !== before[name];
  if (wasLost || (before && (["version", "ready", "photos"].some(differs) || (!now.activity && before.activity)))) {
    emit("changed");
  }
}
