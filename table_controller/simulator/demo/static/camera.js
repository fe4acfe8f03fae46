// Asks for the next picture only once the last is shown, so a slow computer skips frames.
const FRAME_MS = 100;
const SIDE_FRAME_MS = 250;
const RETRY_MS = 1000;

async function showNext(picture) {
  const response = await fetch(`/demo/camera.jpg?name=${picture.dataset.camera}`);
  if (response.status !== 200) return;
  const shown = picture.src;
  picture.src = URL.createObjectURL(await response.blob());
  await picture.decode().finally(() => URL.revokeObjectURL(shown));
}

async function watch(picture) {
  const started = performance.now();
  let pause = picture.classList.contains("side") ? SIDE_FRAME_MS : FRAME_MS;
  if (!document.hidden) await showNext(picture).catch(() => (pause = RETRY_MS));
  setTimeout(watch, started + pause - performance.now(), picture);
}

document.querySelectorAll("[data-camera]").forEach((picture) => watch(picture));
