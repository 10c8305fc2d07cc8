// Keeps what has been typed and not saved, in this browser, until it is saved or discarded.
// A form's `data-draft` names what it is about, and `data-stored` says what the gradebook has.

const CHECKS = ["answer", "version"]; // what the typing was based on, so that a conflict still shows
const owner = () => `draft ${document.querySelector("#page").dataset.marker}\n`;
const keyOf = (form) => owner() + form.dataset.draft;
const fieldsOf = (form) => [...form.elements].filter((field) => field.matches("input, textarea"));
const isTyped = (field) => field.type !== "hidden" || field.name === "editing";

function valuesIn(form, isWanted) {
  const values = {};
  for (const field of fieldsOf(form).filter(isWanted)) {
    values[field.name] ??= [];
    if (field.type !== "checkbox" || field.checked) values[field.name].push(field.value);
  }
  return values;
}

function isAsStored(form, typed) {
  const stored = JSON.parse(form.dataset.stored);
  return Object.keys(typed).every((name) => String(typed[name]) === String(stored[name] ?? ""));
}

export function keep(form) {
  if (!form?.dataset.draft) return;
  const typed = valuesIn(form, isTyped);
  if (isAsStored(form, typed)) return forget(form);
  const checks = valuesIn(form, (field) => CHECKS.includes(field.name));
  localStorage.setItem(keyOf(form), JSON.stringify({ typed, checks, address: form.getAttribute("action") }));
}

export function forget(form) {
  localStorage.removeItem(keyOf(form));
}

export const has = (form) => keyOf(form) in localStorage;

// Puts a kept draft back in its form.
export function restore(form) {
  const draft = JSON.parse(localStorage.getItem(keyOf(form)));
  if (!draft) return;
  if (isAsStored(form, draft.typed)) return forget(form); // it was saved, though no reply came
  const values = { ...draft.typed, ...draft.checks };
  for (const field of fieldsOf(form).filter((each) => each.name in values)) {
    if (field.type === "checkbox") field.checked = values[field.name].includes(field.value);
    else field.value = values[field.name][0];
  }
  form.querySelector(".restored").hidden = false;
  form.closest("details")?.setAttribute("open", "");
}

// Lists the drafts for other answers to the question that is shown.
export function listOthers(list, form) {
  const isOther = (key) => key.startsWith(`${owner()}${list.dataset.part} `) && key !== keyOf(form);
  const lines = Object.keys(localStorage).filter(isOther).sort().map(lineFor);
  if (lines.length) list.replaceChildren(...lines);
}

function lineFor(key) {
  const { typed, address } = JSON.parse(localStorage.getItem(key));
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const line = made("p", { className: "notice" });
  const words = typed.comment[0] ? `: “${typed.comment[0]}”` : ".";
  const discard = made("button", { type: "button", textContent: "Discard" });
  discard.addEventListener("click", () => {
    localStorage.removeItem(key);
    line.remove();
  });
  line.append("Typed for ", made("a", { href: address, textContent: "another answer" }));
  line.append(`, and not saved${words}`, discard);
  return line;
}
