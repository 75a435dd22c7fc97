// Plays a still's clip over it, and offers a download when the browser lacks a video's codec.
const video = document.querySelector(".stage video");
const button = document.getElementById("play-clip");

function check() {
  // A browser that knows only the sound's codec reports no error, and no width.
  const hasNoPicture = video.readyState >= video.HAVE_METADATA && !video.videoWidth;
  document.getElementById("cannot-play").hidden = !(video.error || hasNoPicture);
}

for (const event of ["error", "loadedmetadata"]) video.addEventListener(event, check);
check();

if (button) {
  const label = button.textContent;
  const show = (isPlaying) => {
    video.hidden = !isPlaying || !video.videoWidth;
    button.textContent = isPlaying ? button.dataset.stop : label;
  };
  video.addEventListener("playing", () => show(true));
  for (const event of ["pause", "error"]) video.addEventListener(event, () => show(false));
  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (!video.paused) return video.pause();
    video.currentTime = 0;
    video.play().catch(check);
  });
}
