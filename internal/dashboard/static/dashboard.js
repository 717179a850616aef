// What htmx's attributes cannot say. Every page works without this file, only less lively.
"use strict";

const on = (name, listener) => document.addEventListener(name, listener);

// A live part stands still while someone is using it.
function inUse(part) {
  const focused = part.querySelector(":focus-visible");
  const selection = getSelection();
  return (focused && !focused.id) || part.querySelector("details[open], input:focus") ||
    (!selection.isCollapsed && part.contains(selection.anchorNode));
}

on("htmx:beforeRequest", (event) => {
  const part = event.detail.elt;
  if (part.matches("[data-live]") && (document.hidden || inUse(part) || document.getElementById("live")?.checked === false)) {
    event.preventDefault();
    // A part that does not poll would otherwise miss its news for good.
    clearTimeout(part.retry);
    if (!part.getAttribute("hx-trigger").includes("every")) part.retry = setTimeout(() => htmx.trigger(part, "again"), 1000);
  }
});

// Behind a proxy, a server that is down comes as a status.
const answered = (ok) => (document.getElementById("offline").hidden = ok);
on("htmx:sendError", () => answered(false));
on("htmx:beforeOnLoad", ({ detail }) => answered(detail.xhr.status < 500));

// What a screen shows has been removed, so the screen gives way to the answer, which says so.
on("htmx:responseError", ({ detail: { elt, xhr } }) => {
  if (xhr.status !== 404 || !elt.matches("[data-live]")) return;
  const answer = new DOMParser().parseFromString(xhr.responseText, "text/html").getElementById("main");
  if (answer) htmx.swap("#main", answer.innerHTML, { swapStyle: "innerHTML" });
});

// Ages go on counting, in the words and units of language.relative. Beyond its 45 days they are dates.
/** @param {number} seconds @returns {string} */
function age(seconds) {
  const words = document.body.dataset, length = Math.abs(seconds);
  if (length < 1) return words.now;
  const [unit, size] = length < 60 ? ["s", 1] : length < 3600 ? ["min", 60] : length < 2 * 86400 ? ["h", 3600] : ["d", 86400];
  return words[seconds < 0 ? "in" : "ago"].replace("{}", words[unit].replace("{}", Math.round(length / size)));
}
const stamp = () => document.querySelectorAll("time[data-age]").forEach((time) => (time.since ??= Date.now() - time.dataset.age));
on("htmx:load", stamp);
setInterval(() => {
  stamp();
  for (const time of document.querySelectorAll("time[data-age]")) {
    const seconds = (Date.now() - time.since) / 1000;
    if (Math.abs(seconds) < 45 * 86400 && time.textContent !== age(seconds)) time.textContent = age(seconds);
  }
}, 1000);

// What was found at an address, and the button that saves it, are not about another address or kind.
const inspection = document.getElementById("inspection");
if (inspection) {
  const { address, kind } = document.querySelector(".address-form").elements;
  const check = () => {
    inspection.hidden = address.value !== address.defaultValue || kind.value !== (kind.querySelector("[selected]")?.value ?? "");
    address.form.querySelector("button").classList.toggle("primary", inspection.hidden);
  };
  address.form.addEventListener("input", check);
  addEventListener("pageshow", check);
}

// A list of events that has grown long starts afresh.
on("htmx:afterSettle", () => {
  if (document.querySelectorAll("#log .event").length > 300) htmx.trigger("#log", "overflow");
});

on("mouseover", ({ target }) => {
  if (target.matches("time")) target.title = new Date(target.dateTime).toLocaleString(document.documentElement.lang);
});

on("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy || (question && !confirm(question))) event.preventDefault();
  else event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

on("click", ({ target }) => document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(target))));
on("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// The builder: the server turns whichever form of the query was edited into the other.
const form = document.getElementById("subscription-form");
if (form) {
  let timer, previewed, edits = 0, redrawDue = false;
  // The draft is kept with this entry of the browser's history, for coming back to it.
  const remember = () => history.replaceState({ draft: Object.fromEntries(new FormData(form)) }, "");
  const sync = (edited, fields, delay, draft) => {
    form.elements.edited.value = edited;
    redrawDue ||= !fields.typing;
    const edit = ++edits;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const body = new URLSearchParams({ ...(draft ?? Object.fromEntries(new FormData(form))), ...fields, typing: redrawDue ? "" : "1" });
      const answer = await fetch("/query/builder", { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => null);
      if (!answered(Boolean(answer?.ok))) return;
      const html = await answer.text();
      if (edit !== edits) return; // it is about what the form no longer says
      redrawDue = false;
      htmx.swap("#builder", html, { swapStyle: "none" });
      remember();
      // Drawing the same preview again would take the focus from a result in it.
      const asked = JSON.stringify(["query", "org"].map((id) => document.getElementById(id)?.value));
      if (asked !== previewed) htmx.trigger("#preview", "query-changed");
      previewed = asked;
      const group = fields.add ?? fields.group;
      if (group) {
        const inputs = document.getElementById(group + "-op").closest(".group").querySelectorAll("[name$='.attribute']");
        inputs[inputs.length - (fields.add ? 1 : 2)].focus();
      } else if (fields.remove) {
        document.getElementById(fields.remove.replace(/-\d+$/, "-add")).focus();
      }
    }, delay);
  };
  form.addEventListener("input", ({ target }) => {
    if (target.id === "query") sync("text", {}, 300);
    else if (target.closest("#rules")) {
      if (target.name.endsWith(".attribute")) {
        target.parentNode.querySelector("[name$='.value']")?.setAttribute("list", "values-" + target.value);
      }
      // Only another operator changes which fields a row has.
      if (target.name.endsWith(".op")) sync("rules", {}, 0);
      else sync("rules", { typing: true }, 300);
    }
  });
  form.addEventListener("input", remember);
  addEventListener("pageshow", () => {
    const draft = history.state?.draft;
    if (!draft) return;
    for (const field of form.querySelectorAll(":is(input, select, textarea)[name]:not(#rules *)")) {
      if (field.type === "checkbox") field.checked = field.name in draft;
      else field.value = draft[field.name] ?? field.value;
    }
    sync(draft.edited, {}, 0, draft);
  });
  form.addEventListener("click", ({ target }) => {
    const button = target.closest("#rules button");
    if (button) sync("rules", { [button.name]: button.value }, 0);
  });
}
