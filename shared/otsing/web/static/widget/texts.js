// The search box's wording. A pair is for one and for several.
const TEXTS = {
  en: {
    search: "Search",
    clear: "Clear the search",
    close: "Close",
    hint: "Type a word or a question.",
    suggestions: "Suggestions",
    results: "Search results",
    total: ["{n} result", "{n} results"],
    over: "Over {n} results",
    nothing: "No results for “{query}”",
    advice: "Check the spelling, or try other words.",
    unfilter: "Search without the filters",
    showing: "Showing results for “{query}”.",
    instead: "Search instead for “{query}”",
    meant: "Did you mean “{query}”?",
    dropped: "Some results lack some of the words.",
    require: "Require all of them",
    limited: "Further results from the same sites are left out.",
    unlimit: "Show them all",
    missing: "Missing:",
    pinned: "Recommended",
    section: ["Section", "All sections"],
    site: ["Site", "All sites"],
    language: ["Language", "All languages"],
    filetype: ["File type", "All file types"],
    sort: ["Order", "Best first", "Newest first"],
    pages: "Pages of results",
    page: "Page {n} of {pages}",
    previous: "Previous",
    next: "Next",
    keys: ["to move", "to open", "to close"],
    retry: "Try again",
    down: "Search is not available right now.",
    origin:
      "This site may not use the search yet. Its operator should add {origin} to cors_origins.",
    token: "Your access to the search has expired. Reload the page.",
    refused: "That search cannot be made.",
  },
  et: {
    search: "Otsi",
    clear: "Tühjenda otsing",
    close: "Sulge",
    hint: "Kirjuta sõna või küsimus.",
    suggestions: "Soovitused",
    results: "Otsingu tulemused",
    total: ["{n} tulemus", "{n} tulemust"],
    over: "Üle {n} tulemuse",
    nothing: "Päringule „{query}“ ei leitud midagi",
    advice: "Kontrolli õigekirja või proovi teisi sõnu.",
    unfilter: "Otsi ilma filtriteta",
    showing: "Näidatakse tulemusi päringule „{query}“.",
    instead: "Otsi hoopis „{query}“",
    meant: "Kas mõtlesid „{query}“?",
    dropped: "Mõnes tulemuses osa sõnu puudub.",
    require: "Nõua kõiki sõnu",
    limited: "Samade saitide ülejäänud tulemused on välja jäetud.",
    unlimit: "Näita kõiki",
    missing: "Puudub:",
    pinned: "Esile tõstetud",
    section: ["Rubriik", "Kõik rubriigid"],
    site: ["Sait", "Kõik saidid"],
    language: ["Keel", "Kõik keeled"],
    filetype: ["Failitüüp", "Kõik failitüübid"],
    sort: ["Järjestus", "Sobivamad ees", "Uuemad ees"],
    pages: "Tulemuste leheküljed",
    page: "Lehekülg {n} / {pages}",
    previous: "Eelmine",
    next: "Järgmine",
    keys: ["liigu", "ava", "sulge"],
    retry: "Proovi uuesti",
    down: "Otsing ei ole praegu saadaval.",
    origin:
      "See sait ei tohi veel otsingut kasutada. Haldur peab lisama {origin} seadesse cors_origins.",
    token: "Sinu ligipääs otsingule on aegunud. Laadi leht uuesti.",
    refused: "Sellist otsingut ei saa teha.",
  },
  id: {
    search: "Cari",
    clear: "Hapus pencarian",
    close: "Tutup",
    hint: "Ketik kata atau pertanyaan.",
    suggestions: "Saran",
    results: "Hasil pencarian",
    total: ["{n} hasil", "{n} hasil"],
    over: "Lebih dari {n} hasil",
    nothing: "Tidak ada hasil untuk “{query}”",
    advice: "Periksa ejaan, atau coba kata lain.",
    unfilter: "Cari tanpa filter",
    showing: "Menampilkan hasil untuk “{query}”.",
    instead: "Tetap cari “{query}”",
    meant: "Mungkin maksud Anda “{query}”?",
    dropped: "Sebagian hasil tidak memuat semua kata.",
    require: "Wajibkan semua kata",
    limited: "Hasil lain dari situs yang sama tidak ditampilkan.",
    unlimit: "Tampilkan semua",
    missing: "Tidak ada:",
    pinned: "Disematkan",
    section: ["Bagian", "Semua bagian"],
    site: ["Situs", "Semua situs"],
    language: ["Bahasa", "Semua bahasa"],
    filetype: ["Jenis berkas", "Semua jenis berkas"],
    sort: ["Urutan", "Paling relevan", "Terbaru"],
    pages: "Halaman hasil",
    page: "Halaman {n} dari {pages}",
    previous: "Sebelumnya",
    next: "Berikutnya",
    keys: ["pindah", "buka", "tutup"],
    retry: "Coba lagi",
    down: "Pencarian sedang tidak tersedia.",
    origin:
      "Situs ini belum boleh memakai pencarian. Pengelola perlu menambahkan {origin} ke cors_origins.",
    token: "Akses Anda ke pencarian sudah berakhir. Muat ulang halaman.",
    refused: "Pencarian itu tidak dapat dilakukan.",
  },
};

/** The wording for a language tag, in English where there is none. */
class Wording {
  constructor(tag, overrides) {
    const [code] = tag.toLowerCase().split(/[-_]/);
    this.wanted = /^[a-z]{2,3}$/.test(code) ? code : "";
    this.code = this.wanted && (TEXTS[code] || overrides) ? code : "en";
    this.texts = { ...TEXTS.en, ...TEXTS[this.code], ...overrides };
  }

  say(key, values = {}) {
    const text = this.texts[key];
    const form = Array.isArray(text) ? text[values.n === 1 ? 0 : 1] : text;
    return form.replace(/{(\w+)}/g, (_, name) => values[name]?.toLocaleString(this.code));
  }

  date(time) {
    return new Date(time).toLocaleDateString(this.code, { dateStyle: "medium", timeZone: "UTC" });
  }

  /** What to call a value of a filter. */
  value(filter, value) {
    if (filter === "filetype") return value.toUpperCase();
    if (filter !== "language" || !/^[a-z]{2,3}$/.test(value)) return value;
    return new Intl.DisplayNames(this.code, { type: "language" }).of(value);
  }
}
