// Tells the search figures which result was opened. The link itself is left as it is.
(() => {
  const list = document.querySelector("[data-opened]");
  if (!list) return;
  const { opened, query } = list.dataset;
  let id = list.dataset.search;

  // Only the first page of results counts as a search, so later pages use that page's id.
  try {
    const first = JSON.parse(sessionStorage.getItem("otsing-search"));
    if (list.querySelector('[data-place="1"]')) {
      sessionStorage.setItem("otsing-search", JSON.stringify({ id, query }));
    } else if (first?.query === query) {
      id = first.id;
    }
  } catch {
    // Storage is turned off, and only the first page's results count.
  }

  function tell(event) {
    const link = event.target.closest("[data-result]");
    if (!link || event.button > 1) return;
    const { place } = link.closest("[data-place]").dataset;
    const parameters = new URLSearchParams({
      search_id: id,
      place,
      url: link.getAttribute("href"),
    });
    fetch(`${opened}?${parameters}`, { keepalive: true }).catch(() => {});
  }
  list.addEventListener("click", tell);
  list.addEventListener("auxclick", tell);
})();
