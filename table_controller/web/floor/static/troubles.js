// The banner that says when a live page is not live.

import { el, fill } from "/static/dom.js";

const LOST = "The floor cannot be reached, so this page is out of date. Trying again.";

/** Returns the `onLive` and `onTroubles` callbacks for a page with a #troubles element. */
export function troubleBanner() {
  let live = true;
  let troubles = [];
  function draw() {
    document.body.classList.toggle("stale", !live);
    fill(document.getElementById("troubles"), (live ? troubles : [LOST]).map((text) => el("p.banner.bad", {}, text)));
  }
  return {
    onLive(now) {
      live = now;
      draw();
    },
    onTroubles(now) {
      troubles = now;
      draw();
    },
  };
}
