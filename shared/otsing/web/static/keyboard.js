// The on-screen keyboard. It types into whichever text field of its form was last in focus.
(() => {
  const keyboard = document.getElementById("keyboard");
  if (!keyboard) return;
  const form = keyboard.closest("form");
  const toggle = form.querySelector("[aria-controls=keyboard]");
  const shift = keyboard.querySelector("[data-action=shift]");
  const fields = [...form.querySelectorAll("input[type=text]")];
  let field = fields[0];

  function open(wanted) {
    keyboard.hidden = !wanted;
    toggle.setAttribute("aria-expanded", wanted);
    // A phone's own keyboard would cover this one.
    for (const each of fields) each.inputMode = wanted ? "none" : "";
  }

  function capitals(wanted) {
    shift.setAttribute("aria-pressed", wanted);
    for (const key of keyboard.querySelectorAll("[data-key]:not([data-key=' '])")) {
      key.textContent = wanted ? key.dataset.key.toUpperCase() : key.dataset.key;
    }
  }

  function replace(text, start = field.selectionStart) {
    field.setRangeText(text, start, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input"));
  }

  function erase() {
    const { selectionStart: start, selectionEnd: end, value } = field;
    const before = start === end ? [...value.slice(0, start)].at(-1) ?? "" : "";
    replace("", start - before.length);
  }

  for (const each of fields) {
    each.setSelectionRange(each.value.length, each.value.length);
    each.addEventListener("focus", () => (field = each));
  }
  toggle.hidden = false;
  toggle.addEventListener("click", (event) => {
    open(keyboard.hidden);
    if (event.detail) field.focus({ preventScroll: true }); // by pointer, not by Enter
  });
  keyboard.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the caret
  keyboard.addEventListener("click", ({ target }) => {
    const { key, action } = target.closest("button")?.dataset ?? {};
    const shifted = shift.getAttribute("aria-pressed") === "true";
    if (key) replace(shifted ? key.toUpperCase() : key);
    else if (action === "erase") erase();
    else if (action === "shift") capitals(!shifted);
  });
})();
