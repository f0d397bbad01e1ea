// "status": a poll came back. "changed": photos or scores are new. "reconnected": the server answers again.
// "saved": a step is stored. "undone": one was taken back, with its answers. "saving": the queue has changed.

const bus = new EventTarget();

export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));

export const on = (name, listener, signal) => bus.addEventListener(name, (event) => listener(event.detail), { signal });
