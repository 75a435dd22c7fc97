// Offers a download when the browser lacks the video's codec.
const video = document.querySelector(".stage video");

function check() {
  // A browser that knows only the sound's codec reports no error, and no width.
  const hasNoPicture = video.readyState >= video.HAVE_METADATA && !video.videoWidth;
  document.getElementById("cannot-play").hidden = !(video.error || hasNoPicture);
}

for (const event of ["error", "loadedmetadata"]) video.addEventListener(event, check);
check();
