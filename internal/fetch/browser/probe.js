// Runs before a page's own scripts, and tells whether they still have work to do.
(() => {
  const now = performance.now.bind(performance);
  const { setTimeout: set, setInterval: repeat, clearTimeout: clear } = window;
  const longestAwaitedDelay = 3000;
  const timers = new Set();
  // Longer timers, and those that repeat, are waited for only by a page that shows nothing yet.
  let dormant = false;
  let changed = now();

  window.setTimeout = function (work, delay, ...rest) {
    const id = set(work, delay, ...rest);
    if (!(delay > longestAwaitedDelay)) {
      timers.add(id);
      set(() => timers.delete(id) && (changed = now()), delay);
    } else dormant = true;
    return id;
  };
  window.setInterval = (...all) => ((dormant = true), repeat(...all));
  window.clearTimeout = function (id) {
    timers.delete(id);
    clear(id);
  };
  new MutationObserver(() => (changed = now())).observe(document, { childList: true, characterData: true, subtree: true });

  // Chromium stores a cookie in the background, so a reload that follows at once may lack it. Reading it back waits for that.
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    ...cookie,
    set(value) {
      cookie.set.call(this, value);
      cookie.get.call(this);
    },
  });

  // These reach the network in ways that cannot be intercepted.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) delete window[name];
  delete Navigator.prototype.serviceWorker;
  window.open = () => null;

  // The milliseconds since the page last did anything; negative while it loads.
  Object.defineProperty(window, "__freshetQuiet", {
    get: () => (document.readyState != "complete" ? -1 : timers.size ? 0 : now() - changed),
  });
  Object.defineProperty(window, "__freshetDormant", { get: () => dormant });
})();
