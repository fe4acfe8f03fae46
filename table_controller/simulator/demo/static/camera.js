// Asks for the next picture only once the last is shown, so a slow computer skips frames.
const FRAME_MS = 100;
const RETRY_MS = 1000;
const picture = document.getElementById("camera");

async function showNext() {
  const response = await fetch("/demo/camera.jpg");
  if (response.status !== 200) return;
  const shown = picture.src;
  picture.src = URL.createObjectURL(await response.blob());
  await picture.decode().finally(() => URL.revokeObjectURL(shown));
}

async function watch() {
  const started = performance.now();
  let pause = FRAME_MS;
  if (!document.hidden) await showNext().catch(() => (pause = RETRY_MS));
  setTimeout(watch, started + pause - performance.now());
}

watch();
