import { askForToken, token } from "./token.js";

export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function request(path, { headers, ...options }) {
  const sent = token();
  if (sent) headers = { ...headers, Authorization: `Bearer ${sent}` };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("tagsmith is not answering");
  });
  if (response.ok) return response;
  if (response.status === 401 && sent === token()) askForToken();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `the server answered with status ${response.status}`);
}

export async function get(path, parameters = {}, signal = undefined) {
  return (await request(path + queryString(parameters), { signal })).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}
