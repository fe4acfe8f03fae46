// The console's sounds.

import { changed } from "./table.js";

export const ERROR_TONES_HZ = [880, 660, 880, 660];
export const URGENT_TONES_HZ = [1320, 1320, 1320, 1760, 1760];
export const QUESTION_TONES_HZ = [740];
const TONE_S = 0.16;

let audio;

export const isMute = () => audio?.state !== "running";

// Safari starts sound only from inside a tap or a key, and stops it again whenever the tablet sleeps.
function unlock() {
  audio ??= Object.assign(new AudioContext(), { onstatechange: changed });
  if (isMute()) audio.resume();
}

for (const name of ["click", "keydown"]) addEventListener(name, unlock, { capture: true });

export function sound(tones) {
  // Tones that were queued now would all sound at the next tap.
  if (isMute()) return;
  tones.forEach((frequency, index) => {
    const start = audio.currentTime + index * TONE_S;
    const [tone, volume] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.5, start).exponentialRampToValueAtTime(0.01, start + TONE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + TONE_S);
  });
}
