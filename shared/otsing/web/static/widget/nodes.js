// The search box is built node by node, so that a page's text can never be markup, and the host's
// Content-Security-Policy needs no exception.
const ICONS = {
  search: "M17 17l4 4M19 11a8 8 0 1 1-16 0 8 8 0 0 1 16 0",
  clear: "M6 6l12 12M18 6L6 18",
  page: "M14 3H6v18h13V8zM14 3v5h5M9.5 13h6M9.5 17h4",
  pinned: "M12 3l2.7 5.8 6.3.8-4.6 4.4 1.2 6.3L12 17.2l-5.6 3.1L7.6 14 3 9.6l6.3-.8z",
  fault: "M12 8v5M12 16v.5M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0",
};

/** `make("a.title", { href }, "text")`. The word after the dot is its class and its CSS part. */
function make(name, attributes = {}, ...children) {
  const [tag, part] = name.split(".");
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries({ class: part, part, ...attributes })) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value) element.setAttribute(key, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

const button = (part, click, ...children) =>
  make(`button.${part}`, { type: "button", click }, ...children);
