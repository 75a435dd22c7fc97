// Ticking many photos at once: all of them, or with Shift a run of them.
const all = document.getElementById("tick-all");

if (all) {
  const boxes = [...document.querySelectorAll("#review > .grid [name=ticked]")];
  all.parentElement.hidden = false;
  all.addEventListener("change", () => boxes.forEach((box) => { box.checked = all.checked; }));

  let last = 0;
  boxes.forEach((box, place) => box.addEventListener("click", (event) => {
    if (event.shiftKey) boxes.slice(Math.min(last, place), Math.max(last, place) + 1).forEach((each) => { each.checked = box.checked; });
    last = place;
  }));
}
