// The keys, the running total, and saving without leaving the page. The server decides every mark.
import * as drafts from "./drafts.js";

const PATIENCE = 20_000; // milliseconds to wait for the server
const GLANCE = 300; // milliseconds. An Enter so soon after the next answer shows is a double press
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const marking = () => one("form#marking");
const boxes = (form) => all("input[name=item]", form);
const pointsOf = (items) => items.reduce((sum, box) => sum + Number(box.dataset.points), 0);

let isBusy = false; // keys do nothing until the next answer shows, so that none is marked unseen
let isChoosingItem = false; // after E
let shownAt = -Infinity; // when a save brought the next answer, if nothing has been typed since

// Showing

function showTotal(form) {
  const output = form.querySelector("output");
  if (!output) return;
  const { start, points, isAutomatic } = form.dataset;
  const chosen = boxes(form).filter((box) => box.checked);
  const total = Math.min(Math.max(Number(start) + pointsOf(chosen), 0), points);
  const fromItems = chosen.length || isAutomatic ? Number(total.toFixed(2)) : "–";
  const [mark, extra] = [form.elements.mark.value.trim(), form.elements.extra.value.trim()];
  output.value = (mark || fromItems) + (extra && ` + ${extra}`);
}

function changed(form) {
  shownAt = -Infinity;
  showTotal(form);
  drafts.keep(form);
}

// `echoed` names the draft that the server has just sent back, which is newer than the kept one.
function ready(echoed) {
  const { here } = one("#page").dataset;
  if (here) history.replaceState(null, "", here + location.hash); // a reload shows the same again
  for (const form of all("form[data-draft]")) {
    if ("isTyped" in form.dataset && (form.dataset.draft === echoed || !drafts.has(form))) drafts.keep(form);
    if (form.dataset.draft !== echoed) drafts.restore(form);
    showTotal(form);
  }
  if (one("#unsaved")) drafts.listOthers(one("#unsaved"), marking());
  one("#answer")?.focus({ preventScroll: true });
  all(".panel").filter(hasText).forEach(openPanel);
}

function trouble(words) {
  one("#trouble").textContent = words;
  one("#trouble").hidden = !words;
}

function enlarge(pictures) {
  one("#enlarged").replaceChildren(...pictures.map((picture) => picture.cloneNode()));
  one("#enlarged").showModal();
}

// Asking the server

const parsed = (text) => new DOMParser().parseFromString(text, "text/html");
const whyNot = (response, page) => page.querySelector("#why")?.textContent ?? `The server said ${response.status}.`;

// Shows the page that the server answers with. If it gives none, everything typed stays.
async function send(form, button) {
  if (isBusy) return;
  isBusy = true;
  one("#told").textContent = "Saving…";
  let why = "The server did not answer.";
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const options = { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) };
    const response = await fetch(form.getAttribute("action"), options);
    const answer = parsed(await response.text());
    const page = answer.querySelector("#page[data-here]");
    if (page) {
      if (response.ok && button?.matches(".saves")) drafts.forget(form);
      return show(page, form, button);
    }
    why = whyNot(response, answer);
  } catch {
    // A lost connection or a timeout.
  } finally {
    isBusy = false;
  }
  one("#told").textContent = "";
  trouble(`Not saved. ${why} What you typed is kept: try again.`);
}

function show(page, sent, button) {
  const isSame = page.dataset.here === one("#page").dataset.here;
  one("#page").replaceWith(page);
  if (!isSame) scrollTo(0, 0);
  trouble("");
  if (!isSame && one("#answer") && button?.matches(".saves")) shownAt = performance.now();
  ready(marking() && "isTyped" in marking().dataset ? sent.dataset.draft : null);
}

async function removeItem(button) {
  const item = encodeURIComponent(marking().elements.editing.value);
  try {
    const response = await fetch(`${button.dataset.asks}?item=${item}`);
    if (!response.ok) trouble(`Not removed. ${whyNot(response, parsed(await response.text()))}`);
    else if (confirm((await response.json()).question)) await send(marking(), button);
  } catch {
    trouble("Not removed. The server did not answer.");
  }
}

// Marking

// Full marks tick the items that earn them, if the rubric adds up so. Nothing clears those items.
function markAs(isFull) {
  const form = marking();
  const { start, points } = form.dataset;
  const earning = boxes(form).filter((box) => box.dataset.points > 0);
  const addsUp = earning.length > 0 && Math.abs(Number(start) + pointsOf(earning) - points) < 1e-6;
  for (const box of boxes(form)) {
    if (box.dataset.points > 0) box.checked = isFull && addsUp;
    if (box.dataset.points < 0 && isFull) box.checked = false;
  }
  form.elements.mark.value = !isFull ? 0 : addsUp ? "" : Number(points);
  changed(form);
  one("#answer").focus({ preventScroll: true }); // so that Enter saves
}

// A panel is the editor of an item, or the box for a flag's reason.

const hasText = (panel) => panel.querySelector(".words").value !== "";

function openPanel(panel) {
  const isEditing = Boolean(marking().elements.editing.value);
  one("#remove").hidden = !isEditing;
  one("#put").textContent = isEditing ? "Save for all who have it" : "Add";
  panel.hidden = false;
  const box = panel.querySelector("input:not([type=hidden])");
  box.focus();
  if (!box.matches(".words")) box.select();
}

function cancelPanel(panel) {
  for (const box of all("input", panel)) box.value = "";
  panel.hidden = true;
  changed(marking());
  one("#answer").focus({ preventScroll: true });
}

// Opens the editor. `A` keeps a new item that is half typed.
function edit({ id = "", points = "", comment = "" }) {
  const fields = marking().elements;
  if (comment || fields.editing.value) {
    fields.editing.value = id;
    fields.item_points.value = points && Number(points);
    fields.item_comment.value = comment;
  }
  openPanel(one("#editor"));
}

// Keys and clicks

// In a box, Enter saves and Escape leaves. Shift-Enter starts a new line of a comment.
function onKeyInBox(event) {
  const panel = event.target.closest(".panel");
  if (event.key === "Escape") {
    if (panel) cancelPanel(panel);
    one("#answer").focus();
  } else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    const needed = panel?.querySelector("[data-is-needed]");
    if (needed && !needed.value) needed.focus();
    else if (!event.repeat) (panel?.querySelector(".go") ?? one("#save")).click();
  }
}

function use(control) {
  if (control.matches("textarea")) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else if (control.matches("input:not([type])")) {
    control.focus();
    control.select();
  } else {
    control.click();
  }
}

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (one("#enlarged").open) return event.key.toLowerCase() === "z" && one("#enlarged").close();
  const isDoublePress = event.key === "Enter" && performance.now() - shownAt < GLANCE;
  if ((isBusy && marking()) || isDoublePress) return event.preventDefault();
  if (target.matches("textarea, input:not([type=checkbox])")) {
    return target.form?.id === "marking" && onKeyInBox(event);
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
  else use(control);
}

function toggleNames(button) {
  document.cookie = `names=${button.dataset.shown ? "hidden" : "shown"}; path=/; samesite=strict`;
  location.reload();
}

function discard(button) {
  drafts.forget(button.form);
  location.reload();
}

const CLICKS = {
  "#full": () => markAs(true),
  "#nothing": () => markAs(false),
  "#hold": () => openPanel(one("#flagging")),
  ".edit": (button) => edit(button.dataset),
  ".cancel": (button) => cancelPanel(button.closest(".panel")),
  ".discard": discard,
  "#names": toggleNames,
  "#enlarge": () => enlarge(all("#model img")),
  "main img": (picture) => enlarge([picture]),
  "#enlarged": (dialog) => dialog.close(),
};

function onClick(event) {
  const { target } = event;
  // The second half of a double click would land on the page that the first half brought.
  if (event.detail > 1 && target.closest("button")?.type === "submit") return event.preventDefault();
  const selector = Object.keys(CLICKS).find((each) => target.closest(each));
  if (selector) CLICKS[selector](target.closest(selector));
}

function onSubmit(event) {
  const { target: form, submitter: button } = event;
  event.preventDefault();
  const unfinished = button?.matches(".saves") && all(".panel", form).find(hasText);
  if (unfinished) {
    one("#told").textContent = "Finish this first, or press Esc to cancel it.";
    openPanel(unfinished);
  } else if (button?.id === "remove") {
    removeItem(button);
  } else if (!button?.dataset.question || confirm(button.dataset.question)) {
    send(form, button);
  }
}

function onInput({ target }) {
  if (target.id === "filter") {
    const wanted = target.value.trim().toLowerCase();
    for (const row of all("#filtered tbody tr")) {
      row.hidden = !`${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase().includes(wanted);
    }
  } else if (target.form?.dataset.draft) {
    if (target.name === "item" && Number(target.dataset.points)) target.form.elements.mark.value = "";
    changed(target.form);
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);
document.addEventListener("input", onInput);
document.addEventListener("submit", onSubmit);

if (one("form#enter")) {
  one("form#enter").elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  one("form#enter").submit();
}
ready();
