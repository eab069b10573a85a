// The search box's calls to the API.
const HOME = new URL(".", document.currentScript?.src ?? location.href);
const OPERATORS = { site: "site", language: "lang", filetype: "filetype" };
const TIMEOUT_MS = 15_000;
const KEPT_ANSWERS = 50;
const NOTHING_TO_LOOK_FOR = ["empty_query", "only_excludes", "short_prefix"];

/** `kind` is the key of the text to show, and `error` the API's { code, message }, if it gave one. */
class SearchFault extends Error {
  constructor(kind, error) {
    super(kind);
    Object.assign(this, { kind, error });
  }
}

/**
 * `options` are { home, token, section, size, language }. A search is { q, page, sort, match,
 * per_site } and the filters { section, site, language, filetype }, all strings.
 */
class Client {
  #answers = new Map();
  #completions = { of: "", list: [] };

  constructor(options) {
    this.options = options;
  }

  /**
   * Gives { answer, query, suggestions }. Half a word seldom finds anything, so `query` is then its
   * likeliest completion. Nothing here is counted in the search figures.
   */
  async find(search, signal) {
    const ask = (q) =>
      this.#get(
        "api/search",
        { ...this.#parameters({ ...search, q }), facets: true, record: false },
        signal,
      );
    const [answer, suggestions] = await Promise.all([
      ask(search.q),
      this.#suggest(search.q, signal),
    ]);
    const departs = ({ total, rewrites }) =>
      !total || rewrites.some(({ kind }) => kind === "corrected" || kind === "dropped");
    if (!search.match && departs(answer) && suggestions.length && !/\s$/.test(search.q)) {
      const completed = await ask(suggestions[0]);
      if (!departs(completed))
        return { answer: completed, query: suggestions[0], suggestions: suggestions.slice(1) };
    }
    return { answer, query: search.q.trim(), suggestions };
  }

  /** Makes the search again, to be counted. Returns the id that `opened` takes. */
  count(search) {
    const id = [...crypto.getRandomValues(new Uint8Array(8))]
      .map((n) => n.toString(16).padStart(2, "0"))
      .join("");
    this.#tell("api/search", { ...this.#parameters(search), page: "", search_id: id });
    return id;
  }

  opened(id, place, url) {
    this.#tell("api/opened", { search_id: id, place, url });
  }

  /** The filters as operators. They go before the query, whose open quote would swallow them. */
  static operators(search) {
    return Object.entries(OPERATORS)
      .map(([name, operator]) => (search[name] ? `${operator}:${search[name]} ` : ""))
      .join("");
  }

  #parameters(search) {
    const { section, size, language } = this.options;
    return {
      q: Client.operators(search) + search.q.trim(),
      match: search.match || "auto",
      section: section || search.section,
      sort: search.sort,
      page: search.page,
      per_site: search.per_site,
      size,
      prefer_language: language,
    };
  }

  /** While the visitor types on towards the last completions, no new ones are asked for. */
  async #suggest(typed, signal) {
    const text = typed.trimStart().toLowerCase();
    const longer = (list) =>
      list.filter((each) => each.toLowerCase().startsWith(text) && each.length > text.length);
    const { of, list } = this.#completions;
    if (text.startsWith(of) && longer(list).length) return longer(list);
    const { suggestions = [] } = await this.#get("api/suggest", { q: text }, signal).catch(
      () => ({}),
    );
    this.#completions = { of: text, list: suggestions };
    return suggestions.filter((each) => each.toLowerCase() !== text.trim());
  }

  async #get(route, parameters, signal) {
    const address = this.#address(route, parameters);
    if (this.#answers.has(address)) return this.#answers.get(address);
    const { token } = this.options;
    let reply;
    try {
      reply = await fetch(address, {
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        signal: AbortSignal.any?.([signal, AbortSignal.timeout(TIMEOUT_MS)]) ?? signal,
      });
    } catch (error) {
      const isBarred =
        route === "api/search" && error instanceof TypeError && (await this.#isBarred());
      throw new SearchFault(isBarred ? "origin" : "down");
    }
    const body = await reply.json().catch(() => null);
    if (NOTHING_TO_LOOK_FOR.includes(body?.error?.code))
      return { total: 0, results: [], rewrites: [] };
    if (reply.status === 400) throw new SearchFault("refused", body?.error);
    if (!reply.ok || !body) throw new SearchFault(reply.status === 401 ? "token" : "down");
    if (this.#answers.size >= KEPT_ANSWERS) this.#answers.clear();
    this.#answers.set(address, body);
    return body;
  }

  /** A browser does not say why a call failed, so ask the one route that answers every origin. */
  #isBarred() {
    const asked = fetch(this.#address("api/origin", {}), {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return asked
      .then((reply) => reply.json())
      .then(
        ({ allowed }) => allowed === false,
        () => false,
      );
  }

  /** It outlives the page. Searches of private pages are never counted. */
  #tell(route, parameters) {
    if (!this.options.token)
      fetch(this.#address(route, parameters), { keepalive: true }).catch(() => {});
  }

  #address(route, parameters) {
    const url = new URL(route, this.options.home);
    url.search = new URLSearchParams(
      Object.entries(parameters).filter(([, value]) => (value ?? "") !== ""),
    );
    return url.href;
  }
}
