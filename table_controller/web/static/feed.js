// The page's side of feed.py: a WebSocket that reconnects by itself and says when it is silent.

const SILENCE_MS = 3000;
const RETRY_MS = 500;
const NOT_ALLOWED = 4401;

/**
 * onPart(name, data, ageMs): the latest of a part, on every change and again after a reconnection.
 * onLive(live): whether the server is being heard. onRefused(): the session has ended; no retry follows.
 * Returns a function that closes the feed.
 */
export function openFeed(path, { onPart, onLive = () => {}, onRefused = () => location.reload() }) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  let socket, timer, live;

  function setLive(now) {
    if (live !== now) onLive((live = now));
  }

  function close() {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function retry() {
    close();
    setLive(false);
    // Spread out, so that a floor's screens do not all return in the same instant.
    timer = setTimeout(connect, RETRY_MS * (1 + Math.random()));
  }

  // A pulled cable closes nothing, so silence is the only sign of it.
  function expectMessage() {
    clearTimeout(timer);
    timer = setTimeout(retry, SILENCE_MS);
  }

  function connect() {
    socket = new WebSocket(url);
    expectMessage();
    socket.onmessage = (event) => {
      expectMessage();
      const { name, data, age_s } = JSON.parse(event.data);
      if (name) onPart(name, data, age_s * 1000);
      setLive(true);
    };
    socket.onclose = (event) => {
      if (event.code !== NOT_ALLOWED) return retry();
      close();
      onRefused();
    };
  }

  connect();
  return close;
}
