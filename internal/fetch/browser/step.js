// Does its part of one step, and says how that went. It runs in a world that the page's scripts cannot alter.
/** @type {(step: {verb: string, selector: string, value: string, origins: string[]}) => {state: string, x?: number, y?: number}} */
({ verb, selector, value, origins }) => {
  /** @type {(root: Document | ShadowRoot) => Element[]} */
  const byCSS = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].filter((host) => host.shadowRoot).flatMap((host) => byCSS(host.shadowRoot)),
  ];
  /** @type {(path: string) => Element[]} */
  const byXPath = (path) => {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i)).map((node) => (node instanceof Element ? node : node.parentElement));
  };
  /** @type {(element: Element) => boolean} */
  const shows = (element) => element?.checkVisibility({ visibilityProperty: true });

  if (verb == "end") {
    scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
    return { state: "done" };
  }
  if (verb == "cover") {
    for (const field of document.querySelectorAll("input, textarea, [contenteditable]")) field.style.setProperty("-webkit-text-security", "disc", "important");
    return { state: "done" };
  }

  let all;
  try {
    all = /^(xpath:|\(*\/)/i.test(selector) ? byXPath(selector.replace(/^xpath:/i, "")) : byCSS(document);
  } catch {
    return { state: "invalid" };
  }
  // A list or a tick box is often hidden behind a drawn one.
  const element = all.find(shows) ?? all.find((hidden) => hidden?.matches("select, [type=checkbox], [type=radio]"));
  if (!element) return { state: all.length ? "hidden" : "missing" };
  if (verb == "wait") return { state: element.type == "password" ? "password" : "done" };

  element.scrollIntoView({ block: "center", behavior: "instant" });
  if (verb == "scroll") {
    element.scrollTop = element.scrollHeight;
    return { state: "done" };
  }
  if (element.disabled) return { state: "disabled" };
  if (verb == "click") {
    for (const opener of [element.closest("[target]"), element.form]) opener?.removeAttribute("target");
    const box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (element.contains(element.getRootNode().elementFromPoint(x, y))) return { state: "point", x, y };
    element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
    return { state: "done" };
  }

  if (verb == "choose") {
    if (!(element instanceof HTMLSelectElement)) return { state: "unfit" };
    const plain = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();
    const options = [...element.options];
    const option = options.find((o) => plain(o.label) == plain(value)) ?? options.find((o) => o.value == value);
    if (!option) return { state: "no_option" };
    element.selectedIndex = option.index;
  } else {
    if (!origins.includes(location.origin)) return { state: "foreign" };
    element.focus();
    if (element.matches("input:not([type=file]), textarea")) element.value = value;
    else if (element.isContentEditable) element.textContent = value;
    else return { state: "unfit" };
  }
  for (const type of ["input", "keyup", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return { state: "done" };
}
