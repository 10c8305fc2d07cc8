// The keys, the running total, and saving without leaving the page. The server decides every mark.
"use strict";

const PATIENCE = 20_000; // milliseconds to wait for the server
const one = (selector) => document.querySelector(selector);
const form = () => one("form#marking");
const boxes = () => [...document.querySelectorAll("#marking input[name=item]")];
const pointsOf = (items) => items.reduce((sum, box) => sum + Number(box.dataset.points), 0);

let isBusy = false; // keys do nothing until the next answer shows, so that none is marked unseen
let isUnsaved = false;
let isChoosingItem = false; // after E

function showTotal() {
  if (!one("#total")) return;
  const { start, points, isAutomatic } = form().dataset;
  const chosen = boxes().filter((box) => box.checked);
  const total = Math.min(Math.max(Number(start) + pointsOf(chosen), 0), points);
  const fromItems = chosen.length || isAutomatic ? Number(total.toFixed(2)) : "–";
  const extra = one("#extra").value.trim();
  one("#total").value = (one("#mark").value.trim() || fromItems) + (extra && ` + ${extra}`);
}

function ready() {
  showTotal();
  one("#editor:not([hidden]) [name=item_points]")?.focus();
  if (document.activeElement === document.body) one("#answer")?.focus({ preventScroll: true });
}

function trouble(words) {
  one("#trouble").textContent = words;
  one("#trouble").hidden = !words;
}

// Shows the page that the server answers with. If it gives none, everything typed stays.
async function send(button) {
  if (isBusy) return;
  isBusy = true;
  one("#told").textContent = "Saving…";
  let why = "The server did not answer.";
  try {
    const body = new URLSearchParams(new FormData(form(), button));
    const options = { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) };
    const response = await fetch(form().getAttribute("action"), options);
    const answer = new DOMParser().parseFromString(await response.text(), "text/html");
    const page = answer.querySelector("#page[data-here]");
    if (page) {
      const isSame = page.dataset.here === one("#page").dataset.here;
      one("#page").replaceWith(page);
      history.replaceState(null, "", page.dataset.here);
      if (!isSame) scrollTo(0, 0);
      isUnsaved = !response.ok || (isSame && isUnsaved && button.value !== "save");
      trouble("");
      return ready();
    }
    why = answer.querySelector("#why")?.textContent ?? `The server said ${response.status}.`;
  } catch {
    // A lost connection or a timeout.
  } finally {
    isBusy = false;
  }
  isUnsaved = true;
  one("#told").textContent = "";
  trouble(`Not saved. ${why} Your marks are still on this page: try again.`);
}

// Full marks tick the items that earn them, if the rubric adds up so. Nothing clears those items.
function markAs(isFull) {
  const { start, points } = form().dataset;
  const earning = boxes().filter((box) => box.dataset.points > 0);
  const addsUp = earning.length > 0 && Math.abs(Number(start) + pointsOf(earning) - points) < 1e-6;
  for (const box of boxes()) {
    if (box.dataset.points > 0) box.checked = isFull && addsUp;
    if (box.dataset.points < 0 && isFull) box.checked = false;
  }
  one("#mark").value = !isFull ? 0 : addsUp ? "" : Number(points);
  isUnsaved = true;
  showTotal();
}

function edit({ id = "", points = "", comment = "" }) {
  const fields = form().elements;
  fields.editing.value = id;
  fields.item_points.value = points && Number(points);
  fields.item_comment.value = comment;
  one("#editor").hidden = false;
  one("#remove").hidden = !id;
  one("#put").textContent = id ? "Save for all who have it" : "Add";
  fields.item_points.focus();
  fields.item_points.select();
}

// In a box, Enter saves and Escape leaves. Shift-Enter starts a new line of a comment.
function onKeyInBox(event) {
  const isInEditor = event.target.closest("#editor");
  if (event.key === "Escape") {
    if (isInEditor) isInEditor.hidden = true;
    one("#answer").focus();
  } else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    const comment = form().elements.item_comment;
    if (isInEditor && !comment.value) comment.focus();
    else if (!event.repeat) one(isInEditor ? "#put" : "#save").click();
  }
}

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isBusy) return event.preventDefault();
  if (target.matches("textarea, input:not([type=checkbox])")) {
    return target.form === form() && onKeyInBox(event);
  }
  if (event.key === "Enter" && target.matches("a, button, summary")) return;
  // The digits' row works unshifted on every keyboard layout.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit || event.key.toLowerCase();
  const control = one(`[data-key="${CSS.escape(key)}"]`);
  const wasChoosingItem = isChoosingItem;
  isChoosingItem = key === "e";
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (wasChoosingItem && control.name === "item") edit(control.closest(".item").querySelector(".edit").dataset);
  else if (control.matches("textarea")) control.focus();
  else if (control.matches("input:not([type])")) control.focus(), control.select();
  else control.click();
}

function onClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.id === "full" || button.id === "nothing") {
    markAs(button.id === "full");
    one("#answer").focus({ preventScroll: true }); // so that Enter saves
  }
  if (button.matches(".edit")) edit(button.dataset);
  if (button.id === "remove" && !confirm("Remove this item from everyone who has it?")) {
    event.preventDefault();
  }
  if (button.id === "names") {
    document.cookie = `names=${button.dataset.shown ? "hidden" : "shown"}; path=/; samesite=strict`;
    location.replace(location.pathname + location.search);
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
document.addEventListener("input", ({ target }) => {
  if (!target.form || target.form !== form()) return;
  if (target.name === "item" && Number(target.dataset.points)) one("#mark").value = "";
  isUnsaved = true;
  showTotal();
});
document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  send(event.submitter);
});
addEventListener("beforeunload", (event) => (isUnsaved || isBusy) && event.preventDefault());

if (one("form#enter")) {
  one("form#enter").elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  one("form#enter").submit();
}
ready();
