// Runs in a world of its own, which the page's scripts cannot change. See tab.py.

const UNSEEN = "script:not([type='application/ld+json']), noscript, style, template";
const AROUND_A_ROUTE = "nav, aside, body > header, body > footer";

// Nothing in a document without a window runs or loads.
const inert = document.implementation.createHTMLDocument("");

// A copy of the node as it is shown: with its shadow trees and their slots filled in.
function flattened(node) {
  const copy = inert.importNode(node, false);
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
    if (child instanceof Element ? !child.matches(UNSEEN) : child instanceof Text) {
      copy.append(flattened(child));
    }
  }
  return copy;
}

function element(name, attributes) {
  return Object.assign(inert.createElement(name), attributes);
}

let page; // as it was when it had loaded
const texts = new Set(); // of the routes that it holds

function routeContent() {
  const body = flattened(document.body);
  const main = body.querySelector("main, [role=main]") ?? body;
  main.querySelectorAll(AROUND_A_ROUTE).forEach((each) => each.remove());
  return main;
}

var otsing = {
  // Changes for as long as the page is being drawn.
  state: () => `${document.readyState} ${flattened(document.documentElement).textContent.length}`,

  keepPage() {
    page = flattened(document.documentElement);
    texts.add(routeContent().textContent);
    // A script may have changed the address that links are relative to.
    page.querySelector("head")?.prepend(element("base", { href: document.baseURI.split("#")[0] }));
  },

  // The links to this same document that a router reads, such as #/guide and #!/guide.
  routes: () =>
    [...document.querySelectorAll("a[href]")]
      .filter((link) => String(link.href).split("#")[0] === location.href.split("#")[0])
      .map((link) => link.hash.split("?")[0])
      .filter((hash) => /^#!?\/./.test(hash) && hash !== location.hash),

  go(route) {
    location.hash = route;
  },

  // A route has no URL of its own, so it becomes a section of the page that its fragment names.
  keepRoute(route) {
    const content = routeContent();
    if (!texts.has(content.textContent)) {
      texts.add(content.textContent);
      content.querySelectorAll("[id]").forEach((each) => each.removeAttribute("id"));
      const section = element("section", { id: route.slice(1) });
      section.append(...content.childNodes);
      (page.querySelector("main, [role=main]") ?? page.querySelector("body")).append(section);
    }
  },

  // A page with next to no text that tried to leave for another is a redirect.
  html(leftFor, maxLength) {
    if (leftFor && page.querySelector("body").textContent.trim().length < 300) {
      const refresh = element("meta", { httpEquiv: "refresh", content: `0; url=${leftFor}` });
      page.querySelector("head").append(refresh);
    }
    return `<!DOCTYPE html>${page.outerHTML}`.slice(0, maxLength).toWellFormed();
  },
};
