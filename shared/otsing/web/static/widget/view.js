// What the search box shows. It is built node by node, so that a page's text can never be markup,
// and the host's Content-Security-Policy needs no exception.
const FILTERS = ["section", "site", "language", "filetype"];
const MOST_SUGGESTIONS = 4;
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

/** The API counts in code points, and a string in UTF-16 units. */
function markedSnippet({ snippet, highlights }) {
  const letters = [...snippet];
  const cuts = [0, ...highlights.flat(), letters.length];
  const pieces = cuts.slice(1).map((end, at) => letters.slice(cuts[at], end).join(""));
  return pieces.map((piece, at) => (at % 2 ? make("mark.mark", {}, piece) : piece));
}

function markedTitle(title, words) {
  return title
    .split(/([\p{L}\p{M}\p{N}]+)/u)
    .map((piece) => (words.has(piece.toLowerCase()) ? make("mark.mark", {}, piece) : piece));
}

function breadcrumbs(url) {
  const { host, pathname } = new URL(url);
  const trail = [host.replace(/^www\./, ""), ...pathname.split("/").filter(Boolean)].join(" › ");
  try {
    return decodeURI(trail);
  } catch {
    return trail; // not UTF-8
  }
}

/**
 * `on` has the handlers type(text), submit(), change(fields), retry(), close() and
 * open(place, url, bookmark), whose bookmark is for `returnTo`.
 */
class View {
  #selects = new Map();

  constructor(wording, on, { isDialog, filters, placeholder }) {
    const say = (key) => wording.say(key);
    Object.assign(this, { wording, on, isDialog });
    this.input = make("input.input", {
      type: "search",
      "aria-label": placeholder || say("search"),
      placeholder: placeholder || say("search"),
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "search",
      maxlength: "900",
      dir: "auto",
      input: () => on.type(this.input.value),
    });
    const clear = button("clear", () => this.empty(), icon("clear"));
    clear.setAttribute("aria-label", say("clear"));
    const submit = (event) => {
      event.preventDefault();
      on.submit();
    };
    const form = make(
      "form.form",
      { submit },
      icon("search"),
      this.input,
      clear,
      isDialog && button("close", on.close, say("close")),
    );

    for (const name of [...FILTERS, "sort"].filter((each) => filters.includes(each))) {
      const change = ({ target }) => on.change({ [name]: target.value });
      this.#selects.set(
        name,
        make("select.filter", { "aria-label": wording.texts[name][0], change }),
      );
    }
    this.suggestions = make("div.suggestions", { role: "group", "aria-label": say("suggestions") });
    this.status = make("p.status", { role: "status" });
    this.filters = make("div.filters", {}, [...this.#selects.values()]);
    this.content = make("div.content");
    this.body = make(
      "div.body",
      {},
      this.suggestions,
      make("div.bar", {}, this.status, this.filters),
      this.content,
    );

    const keys = ["↑ ↓", "↵", "Esc"].map((key, at) =>
      make(
        "span",
        {},
        key.split(" ").map((each) => make("kbd.key", {}, each)),
        wording.texts.keys[at],
      ),
    );
    const footer = isDialog && make("div.footer", { "aria-hidden": "true" }, keys);
    const keydown = (event) => this.#onKey(event);
    this.root = make(
      "div.panel",
      { role: "search", "aria-label": placeholder || say("search"), keydown },
      form,
      this.body,
      footer,
    );
    this.showIdle();
  }

  set busy(isBusy) {
    this.root.classList.toggle("busy", isBusy);
  }

  empty() {
    this.input.value = "";
    this.input.focus();
    this.on.type("");
  }

  focusResults() {
    (this.content.querySelector(".title") ?? this.input).focus();
  }

  /** Focuses the link that was opened, at the height on the screen that it had then. */
  returnTo({ href, top }) {
    const link = [...this.content.querySelectorAll("a")].find((each) => each.href === href);
    if (!link) return;
    link.focus();
    const moved = link.getBoundingClientRect().top - top;
    (this.isDialog ? this.body : window).scrollBy({ top: moved, behavior: "instant" });
  }

  showIdle() {
    this.#show("idle", "", [this.isDialog && make("p.hint", {}, this.wording.say("hint"))]);
  }

  showFault({ kind, error }) {
    const detail = error && this.#sentence("hint", `errors.${error.code}`, error.message);
    const retry = kind === "down" && button("action", this.on.retry, this.wording.say("retry"));
    this.#show("fault", this.wording.say(kind, { origin: location.origin }), [detail, retry]);
  }

  showFound(search, { answer, query, suggestions }, size) {
    const { wording } = this;
    const notices = this.#notices(search, answer, query);
    if (answer.total) {
      const total = wording.say(answer.total_is_exact ? "total" : "over", { n: answer.total });
      const status = [total, notices.map(([text]) => text && make("span.spoken", {}, `. ${text}`))];
      const list = this.#results(answer, query, (answer.page - 1) * size);
      const lift = [wording.say("limited"), wording.say("unlimit"), { per_site: "0", page: "" }];
      this.#show("found", status, [
        notices.map((each) => this.#notice(each)),
        list,
        answer.limited && answer.page === answer.pages && this.#notice(lift),
        this.#pager(answer),
      ]);
      this.#fillFilters(search, answer.facets);
    } else {
      const unfiltered = Object.fromEntries([...FILTERS, "match"].map((name) => [name, ""]));
      const isFiltered = Object.keys(unfiltered).some((name) => search[name]);
      const widen = isFiltered && ["", wording.say("unfilter"), unfiltered];
      const ways = [...notices, widen].filter(Boolean).map((each) => this.#notice(each));
      // The API says so, in English, if its index is being rebuilt.
      const cause = !answer.rewrites.length && answer.notices?.join(" ");
      const hint = make("p.hint", { lang: cause && "en" }, cause || wording.say("advice"));
      this.#show("nothing", wording.say("nothing", { query }), [hint, ways]);
    }
    const chip = (q) =>
      button("suggestion", () => this.on.change({ q }), icon("search"), make("bdi", {}, q));
    this.suggestions.append(...suggestions.slice(0, MOST_SUGGESTIONS).map(chip));
  }

  /** The status is one element that stays in place, since only then is a change of it read out. */
  #show(state, status, content) {
    const focused = this.root.getRootNode().activeElement;
    this.body.dataset.state = state;
    const picture = { fault: "fault", nothing: "search" }[state];
    this.status.replaceChildren(...[picture && icon(picture), status].flat(2).filter(Boolean));
    this.content.replaceChildren(...content.flat().filter(Boolean));
    this.suggestions.replaceChildren();
    this.body.scrollTop = 0;
    this.busy = false;
    const isHidden = state !== "found" && this.filters.contains(focused);
    if (focused?.isConnected === false || isHidden) this.input.focus();
  }

  /** Each is a sentence, the text of a button, and the change that the button makes. */
  #notices(search, answer, query) {
    const say = (key, q) => this.wording.say(key, { query: q });
    const own = (q) => q.replace(Client.operators(search), "");
    const typed = search.q.trim();
    const rewritten = (kind) => answer.rewrites.find((each) => each.kind === kind);
    const shown = rewritten("corrected") ? own(rewritten("corrected").query) : query;
    if (shown !== typed) return [[say("showing", shown), say("instead", typed), { match: "all" }]];
    return [
      answer.suggestion && [
        "",
        say("meant", own(answer.suggestion)),
        { q: own(answer.suggestion) },
      ],
      answer.total && rewritten("dropped") && [say("dropped"), say("require"), { match: "all" }],
    ].filter(Boolean);
  }

  #sentence(part, key, english) {
    const { text, lang } = this.wording.translated(key, english);
    return make(`p.${part}`, { lang }, text);
  }

  #notice([text, action, change]) {
    return make(
      "p.notice",
      {},
      text && `${text} `,
      button("action", () => this.on.change(change), action),
    );
  }

  #fillFilters(search, facets) {
    for (const [name, select] of this.#selects) {
      const [, all, newest] = this.wording.texts[name];
      const chosen = search[name] ?? "";
      const values = new Map(name === "sort" ? [["date", newest]] : []);
      for (const { value, count } of facets?.[name] ?? []) {
        values.set(
          value,
          this.wording.value(name, value) + (value === chosen ? "" : ` (${count})`),
        );
      }
      if (chosen && !values.has(chosen)) values.set(chosen, chosen);
      select.replaceChildren(
        new Option(all, ""),
        ...[...values].map(([value, text]) => new Option(text, value)),
      );
      select.value = chosen;
      select.hidden = !chosen && name !== "sort" && values.size < 2 && !select.matches(":focus");
      select.classList.toggle("chosen", Boolean(chosen));
    }
  }

  #results(answer, query, before) {
    const snippets = answer.results.map(markedSnippet);
    const matched = snippets.flat().map((piece) => piece.textContent ?? "");
    const words = new Set(
      [query, ...matched]
        .join(" ")
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]{2,}/gu),
    );
    const items = answer.results.map((result, at) => {
      const link = (part, { url }, ...text) => {
        const open = ({ button, currentTarget: self }) => {
          const bookmark = { href: self.href, top: self.getBoundingClientRect().top };
          if (button < 2) this.on.open(before + at + 1, url, bookmark);
        };
        return make(`a.${part}`, { href: url, click: open, auxclick: open }, ...text);
      };
      const own = { lang: result.language, dir: "auto" };
      const kind = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub)$/i
        .exec(new URL(result.url).pathname)?.[1]
        .toUpperCase();
      const badges = [result.pinned && this.wording.say("pinned"), kind].map(
        (text) => text && make("span.badge", {}, text),
      );
      return make(
        "li.result",
        {},
        icon(result.pinned ? "pinned" : "page"),
        make(
          "div",
          {},
          make("p", own, link("title", result, markedTitle(result.title, words))),
          result.heading && make("p", own, link("heading", result.heading, result.heading.text)),
          result.snippet && make("p.snippet", own, snippets[at]),
          make(
            "p.details",
            {},
            badges,
            make("span.address", {}, breadcrumbs(result.url)),
            result.published &&
              make("time", { datetime: result.published }, this.wording.date(result.published)),
            result.missing.length &&
              make(
                "span",
                {},
                `${this.wording.say("missing")} `,
                make("s", {}, result.missing.join(", ")),
              ),
          ),
        ),
      );
    });
    return make("ol.results", { role: "list", "aria-label": this.wording.say("results") }, items);
  }

  #pager({ page, pages }) {
    const turn = (key, to) => {
      const turner = button(
        "turn",
        () => this.on.change({ page: to > 1 ? String(to) : "" }),
        this.wording.say(key),
      );
      return Object.assign(turner, { disabled: to < 1 || to > pages });
    };
    const where = make("span", {}, this.wording.say("page", { n: page, pages }));
    const turners = [turn("previous", page - 1), where, turn("next", page + 1)];
    return pages > 1 && make("nav.pager", { "aria-label": this.wording.say("pages") }, turners);
  }

  /** The arrows move the focus itself, so a screen reader reads each result as a link. */
  #onKey(event) {
    const { key, target } = event;
    if (key === "Escape" && !event.isComposing) {
      if (this.isDialog) this.on.close();
      else if (this.input.value) this.empty();
      else return;
      event.preventDefault();
    }
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // the host's own shortcuts cannot see that this is a text field
    if (event.isComposing || target.matches("select")) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const stops = [this.input, ...this.content.querySelectorAll(".title")];
    if (step) {
      const at = Math.max(stops.indexOf(target.closest(".result")?.querySelector(".title")), 0);
      stops.at((at + step) % stops.length).focus();
      event.preventDefault();
    } else if (target !== this.input && (key === "Backspace" || /^\S$/u.test(key))) {
      this.input.focus(); // and the letter goes there
    }
  }
}
