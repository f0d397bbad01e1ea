const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  photos: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  next: "M13 3 5 14h6l-1 7 9-11h-6z",
  word: "M4 4h7l9 9-7 7-9-9zM8.5 8.5h.01",
  photo: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.01",
  teach: "M2 9l10-5 10 5-10 5zM6 11.5V17q6 4.5 12 0v-5.5",
  vocabulary: "M12 6Q8 3 3 5v14q5-2 9 1 4-3 9-1V5q-5-2-9 1v14",
  audit: "M5 21V4h13l-3 4.5 3 4.5H5",
  write: "M12 3v12M7 10l5 5 5-5M4 16v4h16v-4",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
  yes: "M5 12.5l4.5 4.5L19 7.5",
  no: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  unsure: "M8.5 9a3.5 3.5 0 1 1 5.5 2.9q-2 1.1-2 2.6M12 18.5h.01",
  enlarge: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  undo: "M8 5 4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H9",
  refresh: "M20 4v5h-5M20 9a8.3 8.3 0 1 0 0 6",
  theme: "M4 12a8 8 0 1 0 16 0 8 8 0 1 0-16 0M12 4v16M12 9l4-4M12 14l6.5-6.5M12 19l8-8",
  keys: "M2 6h20v12H2zM6 10h.01M10 10h.01M14 10h.01M18 10h.01M8 14.5h8",
  previous: "M15 5l-7 7 7 7",
  following: "M9 5l7 7-7 7",
};

export function icon(name) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing.setAttribute("aria-hidden", "true");
  drawing.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return drawing;
}
