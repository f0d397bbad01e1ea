// Pictures are fetched rather than linked. That way they carry the token, stop when they leave the page, and leave
// two of a browser's six connections free for searches and decisions.

import { request } from "../api.js";
import { h } from "../dom.js";
import { on } from "../events.js";
import { showDialog } from "./dialog.js";

const AT_ONCE = 4;
const waiting = new Set();
let loading = 0;

const fetchPicture = async (id, size, signal) => (await request(`photos/${id}/${size}.jpg`, { signal })).blob();

function loadMore() {
  for (const each of waiting) {
    if (loading >= AT_ONCE) return;
    waiting.delete(each);
    loading++;
    each.load().finally(() => {
      loading--;
      loadMore();
    });
  }
}

const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.isConnected) waiting.add(target);
      else waiting.delete(target);
    }
    loadMore();
  },
  { scrollMargin: "300px" },
);

class Picture extends HTMLElement {
  #leaving;

  connectedCallback() {
    this.#leaving = new AbortController();
    if (this.dataset.state !== "shown") sight.observe(this);
  }

  disconnectedCallback() {
    sight.unobserve(this);
    waiting.delete(this);
    this.#leaving.abort();
  }

  async load() {
    sight.unobserve(this);
    const { signal } = this.#leaving;
    try {
      const src = URL.createObjectURL(await fetchPicture(this.dataset.id, this.dataset.size, signal));
      const release = () => URL.revokeObjectURL(src);
      this.replaceChildren(h("img", { src, alt: this.dataset.alt, draggable: "false", onload: release }));
      this.dataset.state = "shown";
      this.removeAttribute("title");
    } catch (error) {
      if (signal.aborted) return;
      this.dataset.state = "missing";
      this.title = error.message;
      this.dispatchEvent(new Event("missing", { bubbles: true }));
    }
  }
}
customElements.define("photo-picture", Picture);

on("reconnected", () => document.querySelectorAll("[data-state=missing]").forEach((each) => sight.observe(each)));

export const picture = ({ id }, { size = "small", alt = "" } = {}) =>
  h("photo-picture", { "data-id": id, "data-size": size, "data-alt": alt });

/** The small picture is usually cached, and stands in until the large one comes. */
export const largePicture = (card) => h("div.large", picture(card), picture(card, { size: "large", alt: card.file }));

export function preload({ id }, signal) {
  fetchPicture(id, "large", signal).catch(() => {}); // a failure shows when the picture does
}

export function enlarge(card) {
  const dialog = showDialog(card.file, largePicture(card));
  dialog.classList.add("lightbox");
  dialog.addEventListener("keydown", (event) => event.key.toLowerCase() === "o" && setTimeout(() => dialog.close()));
}
