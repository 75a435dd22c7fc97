// A picture dropped or pasted anywhere on the page is searched with.
const form = document.getElementById("by-picture");

function searchWith(event, files) {
  if (!files.length) return;
  event.preventDefault();
  const first = new DataTransfer();
  first.items.add(files[0]);
  form.elements.file.files = first.files;
  form.requestSubmit();
}

if (form) {
  // Dragging one of the page's own photos also carries a file, and is seldom meant as a search.
  let isOwnDrag = false;
  document.addEventListener("dragstart", () => { isOwnDrag = true; });
  document.addEventListener("dragend", () => { isOwnDrag = false; });

  form.elements.file.addEventListener("change", () => form.requestSubmit());
  document.addEventListener("paste", (event) => searchWith(event, event.clipboardData.files));
  document.addEventListener("drop", (event) => isOwnDrag || searchWith(event, event.dataTransfer.files));
  document.addEventListener("dragover", (event) => {
    if (!isOwnDrag && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
