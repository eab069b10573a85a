// Suggestions under the search box, as a WAI-ARIA combobox. Each request costs a Lambda call, so
// it waits for a pause in the typing.
(() => {
  const PAUSE_MS = 100;
  const SHORTEST = 2;
  const input = document.querySelector("[data-suggest]");
  if (!input) return;
  const list = document.getElementById("suggestions");
  let timer, typed, chosen;

  function show(texts) {
    list.replaceChildren(...texts.map((text, place) => {
      const option = document.createElement("li");
      option.setAttribute("role", "option");
      return Object.assign(option, { id: `suggestion-${place}`, textContent: text });
    }));
    list.hidden = texts.length === 0;
    input.setAttribute("aria-expanded", !list.hidden);
    input.removeAttribute("aria-activedescendant");
    chosen = texts.length; // the place after the last stands for what was typed
  }

  function close() {
    clearTimeout(timer);
    typed = undefined;
    show([]);
  }

  async function ask(text) {
    const parameters = new URLSearchParams({ q: text.trimStart() });
    const { section } = input.form.elements;
    if (section) parameters.set("section", section.value);
    const address = `${input.dataset.suggest}?${parameters}`;
    const answer = await fetch(address).then((reply) => reply.json()).catch(() => ({}));
    if (text === typed) show(answer.suggestions ?? []);
  }

  function move(step) {
    const options = [...list.children];
    chosen = (chosen + step + options.length + 1) % (options.length + 1);
    options.forEach((option, place) => option.setAttribute("aria-selected", place === chosen));
    input.value = options[chosen]?.textContent ?? typed;
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  }

  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  close();

  input.addEventListener("input", () => {
    clearTimeout(timer);
    typed = input.value;
    if (typed.trim().length < SHORTEST) close();
    else timer = setTimeout(ask, PAUSE_MS, typed);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", ({ target }) => {
    if (target === list) return;
    input.value = target.textContent;
    input.form.requestSubmit();
  });
})();
