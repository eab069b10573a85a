// The on-screen keyboard. It types into whichever text field of its form was last in focus.
(() => {
  const MARGIN_PX = 16; // kept in sight around the caret
  const LABEL_PX = 48; // and above a field, for its label
  const keyboard = document.getElementById("keyboard");
  if (!keyboard) return;
  const form = keyboard.closest("form");
  const toggle = form.querySelector("[aria-controls=keyboard]");
  const shift = keyboard.querySelector("[data-action=shift]");
  const fields = [...form.querySelectorAll("input[type=text]")];
  const ruler = document.createElement("canvas").getContext("2d");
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
    showCaret();
  }

  // A browser follows the caret only for real keystrokes, so the field is scrolled here.
  function showCaret() {
    const style = getComputedStyle(field);
    ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const caret = ruler.measureText(field.value.slice(0, field.selectionEnd)).width;
    const width = field.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    const least = caret + MARGIN_PX - width;
    field.scrollLeft = Math.max(least, Math.min(field.scrollLeft, caret - MARGIN_PX));
    showField();
  }

  // On the advanced form the keyboard floats over the page, and may cover the field.
  function showField() {
    if (keyboard.hidden) return;
    const { top, bottom } = field.getBoundingClientRect();
    const covered = bottom + MARGIN_PX - Math.min(keyboard.getBoundingClientRect().top, innerHeight);
    const floats = getComputedStyle(keyboard).position === "sticky";
    if (top < 0) scrollBy(0, top - LABEL_PX);
    else if (floats && covered > 0) scrollBy(0, covered);
  }

  function erase() {
    const { selectionStart: start, selectionEnd: end, value } = field;
    const before = start === end ? [...value.slice(0, start)].at(-1) ?? "" : "";
    replace("", start - before.length);
  }

  for (const each of fields) {
    each.setSelectionRange(each.value.length, each.value.length);
    each.addEventListener("focus", () => (field = each));
    each.addEventListener("click", showField);
  }
  toggle.hidden = false;
  toggle.addEventListener("click", (event) => {
    open(keyboard.hidden);
    if (!event.detail) return; // pressed by Enter: the focus must stay, for Tab to reach the keys
    field.focus({ preventScroll: true });
    showCaret();
  });
  keyboard.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the caret
  keyboard.addEventListener("click", ({ target }) => {
    const { key, action } = target.closest("button")?.dataset ?? {};
    const shifted = shift.getAttribute("aria-pressed") === "true";
    if (key) replace(shifted ? key.toUpperCase() : key);
    else if (action === "erase") erase();
    if (key || action === "shift") capitals(!key && !shifted); // Shift holds for one key
  });
})();
