// Returns the document as a reader sees it, or "" if it is longer than limit.
(requested, movedTo, limit, secrets) => {
  const inert = document.implementation.createHTMLDocument("");
  // A form's fields hide its properties of the same name, so those are taken from the prototypes.
  const childrenOf = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : Reflect.get(Node.prototype, "childNodes", node.shadowRoot instanceof ShadowRoot ? node.shadowRoot : node);
  };
  const copy = (node) => {
    const twin = inert.importNode(node, false);
    if (twin instanceof HTMLInputElement && secrets.includes(twin.getAttribute("value"))) twin.removeAttribute("value");
    if (twin instanceof HTMLTextAreaElement && secrets.includes(node.textContent)) return twin;
    // Code and styles are no content, and often differ with each visit.
    if (node.localName == "style" || (node.localName == "script" && !/ld\+json/i.test(node.type))) return twin;
    for (const child of childrenOf(node)) {
      if (child.localName != "noscript") Node.prototype.appendChild.call(twin, copy(child));
    }
    return twin;
  };
  const root = document.documentElement ? copy(document.documentElement) : inert.documentElement;
  const addToHead = (name, attributes) => {
    const element = inert.createElement(name);
    for (const key in attributes) element.setAttribute(key, attributes[key]);
    (root.querySelector("head") ?? root).prepend(element);
  };
  // A script may have changed the address that relative links start from.
  const base = document.baseURI.split(secrets.length ? /[?#]/ : "#")[0];
  if (base != requested) addToHead("base", { href: base });
  if (movedTo) addToHead("meta", { "http-equiv": "refresh", content: "0; url=" + movedTo });

  const html = "<!DOCTYPE html>\n" + root.outerHTML;
  return html.length > limit ? "" : html;
}
