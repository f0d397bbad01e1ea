// Strings become text nodes and attribute values, so a keyword or a file name is never read as markup.

const isShown = (child) => Boolean(child) || child === 0;

/** `h("a.button", { href, onclick }, "Open")`. The attributes may be left out, and so may false children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
