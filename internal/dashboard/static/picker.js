// The picker: pointing at the parts of a page's inert copy, and editing steps. The server writes the selectors.
"use strict";

(() => {
  const form = document.getElementById("picker");
  if (!form) return;

  /** @param {HTMLElement} list @returns {HTMLElement} */
  const addStep = (list) => list.querySelector("ol").appendChild(list.querySelector("template").content.firstElementChild.cloneNode(true));
  // A field that is left out of sight is still sent, so that the rows stay in line.
  const fitSteps = () => form.querySelectorAll("ol .step").forEach((row) => (row.children[2].hidden = !["fill", "choose"].includes(row.children[0].value)));
  form.addEventListener("change", fitSteps);
  form.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-do]"), list = target.closest(".steps"), row = target.closest(".step");
    if (button?.dataset.do === "add") addStep(list).firstElementChild.focus();
    if (button?.dataset.do === "raise") row.previousElementSibling && row.after(row.previousElementSibling);
    if (button?.dataset.do === "remove") row.remove(), list.querySelector("[data-do=add]").focus();
    fitSteps();
  });
  fitSteps();
  if (!form.dataset.preview) return;

  const [stage, wider, styled, trouble] = ["stage", "wider", "styled", "trouble"].map((id) => document.getElementById(id));
  const frame = stage.querySelector("iframe");
  const outlines = { select: "3px solid #0b7285", ignore: "3px dashed #b3261e", cursor: "3px dotted #2455c3" };
  /** @type {Element | undefined} */
  let cursor;
  /** @type {{element: Element, mode: string, selector: string} | undefined} */
  let last;
  /** @type {Record<string, number[][]>} the numbers of the elements that each selector matches */
  let matches = { select: [], ignore: [] };
  let marks, asked = 0, timer, work = Promise.resolve();

  /** @param {string} mode @returns {string[]} */
  const selectors = (mode) => form.elements[mode].value.split("\n").map((line) => line.trim()).filter(Boolean);
  /** @param {Element} element @returns {number} */
  const numberOf = (element) => Number(element.getAttribute("data-freshet"));
  /** @param {Element | null} element @returns {Element | null | undefined} */
  const numbered = (element) => element?.closest("body[data-freshet], body [data-freshet]");
  /** @param {string} text */
  const complain = (text) => ((trouble.textContent = text), (trouble.hidden = !text));

  /** @param {Record<string, string>} fields @returns {Promise<object | undefined>} */
  async function ask(fields) {
    const answer = await fetch(form.dataset.preview, { method: "POST", body: new URLSearchParams(fields) }).then((r) => r.json()).catch(() => null);
    if (!answered(Boolean(answer))) return;
    complain(answer.problem ?? "");
    return answer.problem ? undefined : answer;
  }

  function draw() {
    const rule = (numbers, kind) => numbers.map((n) => `[data-freshet="${n}"]{outline:${outlines[kind]}!important;outline-offset:-2px!important;${kind === "ignore" ? "opacity:.5" : ""}}`).join("");
    if (marks) marks.textContent = "*{cursor:crosshair!important}html,body{overflow:auto!important}" +
      rule(cursor ? [numberOf(cursor)] : [], "cursor") + rule(matches.select.flat(), "select") + rule(matches.ignore.flat(), "ignore");
  }

  async function compare() {
    const turn = ++asked, answer = await ask({ select: form.elements.select.value, ignore: form.elements.ignore.value });
    if (!answer || turn !== asked) return;
    document.getElementById("compared").textContent = answer.text;
    matches = { select: answer.selected ?? [], ignore: answer.ignored ?? [] };
    const unmatched = ["select", "ignore"].flatMap((mode) => selectors(mode).filter((_, i) => !matches[mode][i]?.length));
    if (unmatched.length) complain(trouble.dataset.unmatched.replace("{}", () => unmatched.join(", ")));
    draw();
  }

  /** Chooses an element, or lets go of the choice that holds it. @param {Element} element @param {string} mode @param {string} [replaced] */
  async function choose(element, mode, replaced) {
    const holds = (numbers) => numbers.some((n) => element.closest(`[data-freshet="${n}"]`));
    const held = mode === "step" || replaced ? -1 : matches[mode].findIndex(holds);
    if (mode === "step") element = element.closest("a, button, select, input, textarea, summary") ?? element;
    const answer = held < 0 && (await ask({ element: numberOf(element) }));
    if (held < 0 && !answer) return;
    if (mode === "step") {
      const [verb, target, value] = addStep(document.getElementById("steps")).children;
      [verb.value, target.value] = [answer.verb, answer.target];
      fitSteps();
      return (value.hidden ? target : value).focus();
    }
    const kept = selectors(mode).filter((selector, i) => i !== held && selector !== replaced && selector !== answer.selector);
    form.elements[mode].value = kept.concat(answer.selector ?? []).join("\n");
    last = answer ? { element, mode, selector: answer.selector } : undefined;
    wider.disabled = !last;
    await compare();
  }
  // One choice is finished before the next begins, as each builds on what the last has matched.
  const queue = (task) => (work = work.then(task));

  /** @param {Element} element @returns {boolean} */
  const shows = (element) => element.getClientRects().length > 0 && (element.matches("input, select, textarea, img") || element.textContent.trim() !== "");
  /** @param {Element} element @returns {Element | null | undefined} the nearest ancestor that holds more */
  function parentOf(element) {
    let parent = numbered(element.parentElement);
    while (parent && parent.localName !== "body" && parent.textContent.trim() === element.textContent.trim()) parent = numbered(parent.parentElement);
    return parent;
  }
  /** @param {Element | null | undefined} element */
  function moveTo(element) {
    if (!element) return;
    cursor = element;
    element.scrollIntoView({ block: "nearest" });
    document.getElementById("cursor").textContent = `${element.localName}: ${(element.innerText || element.alt || element.placeholder || "").trim().slice(0, 160)}`;
    draw();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const hasText = (element) => element.matches("input, select, textarea, img") || [...element.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim());
    const parts = () => [...frame.contentDocument.querySelectorAll("body [data-freshet]")].filter((element) => hasText(element) && shows(element));
    const actions = {
      ArrowDown: () => moveTo(parts().find((part) => !cursor || (numberOf(part) > numberOf(cursor) && (hasText(cursor) || !cursor.contains(part))))),
      ArrowUp: () => moveTo(parts().findLast((part) => !cursor || numberOf(part) < numberOf(cursor))),
      ArrowLeft: () => cursor && moveTo(parentOf(cursor)),
      ArrowRight: () => cursor && moveTo([...cursor.querySelectorAll("[data-freshet]")].find(shows)),
      Enter: () => cursor && ((element, mode) => queue(() => choose(element, mode)))(cursor, form.elements.mode.value),
    };
    const action = actions[event.key === " " ? "Enter" : event.key];
    if (action && !event.altKey) event.preventDefault(), action();
  }
  stage.addEventListener("keydown", press);

  function attach() {
    const page = frame.contentDocument;
    if (!page?.querySelector("[data-freshet]") || marks?.ownerDocument === page) return;
    marks = page.documentElement.appendChild(page.createElement("style"));
    page.addEventListener("mousemove", ({ target }) => numbered(target) !== cursor && ((cursor = numbered(target)), draw()));
    page.addEventListener("mousedown", (event) => event.preventDefault());
    page.addEventListener("click", (event) => {
      event.preventDefault();
      stage.focus({ preventScroll: true });
      const element = numbered(event.target), mode = form.elements.mode.value;
      if (element) queue(() => choose(element, mode));
    });
    draw();
  }
  frame.addEventListener("load", attach);
  if (frame.contentDocument?.readyState === "complete") attach();

  // A dialog that the page's scripts would have closed may cover it.
  styled.addEventListener("change", () => [...frame.contentDocument.styleSheets].forEach((sheet) => (sheet.disabled = !styled.checked && sheet.ownerNode !== marks)));
  wider.addEventListener("click", () => queue(() => last && parentOf(last.element) && choose(parentOf(last.element), last.mode, last.selector)));
  form.addEventListener("input", ({ target }) => {
    if (!target.matches("textarea")) return;
    clearTimeout(timer);
    timer = setTimeout(() => queue(compare), 300);
  });
  queue(compare);
})();
