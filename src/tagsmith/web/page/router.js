// The hash is "#/view?name=value". A view is show(root, parameters, signal), and the signal aborts when it is left.

import { queryString } from "./api.js";
import { byId, fill } from "./dom.js";
import { adoptToken } from "./token.js";

let visit;

export const link = (view, parameters = {}) => `#/${view}${queryString(parameters)}`;

/** Note where the user is within a view, for a reload or the way back. */
export const remember = (view, parameters) => history.replaceState(null, "", link(view, parameters));

/** At once rather than on hashchange, so that the next key already goes to the new view. */
export function go(view, parameters) {
  if (location.hash !== link(view, parameters)) history.pushState(null, "", link(view, parameters));
  visit();
}

export function startRouter(views, onVisit) {
  let leaving;
  visit = () => {
    adoptToken();
    const [, name, query] = location.hash.match(/^#\/([^?]*)(.*)/s) ?? [];
    const view = views.find((each) => each.name === name) ?? views[0];
    leaving?.abort();
    leaving = new AbortController();
    document.title = `${view.title} – tagsmith`;
    onVisit(view);
    const root = fill(byId("view"));
    root.focus();
    view.show(root, Object.fromEntries(new URLSearchParams(query)), leaving.signal);
  };
  addEventListener("hashchange", visit);
  visit();
}
