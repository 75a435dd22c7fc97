// As in grid.css.
const shapeOf = (tile) => Math.min(Math.max(tile.dataset.shape / 100, 0.55), 3);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** Share a grid's tiles out so that even its last row is full, and the next grid follows unseen. */
export function fillRows(grid) {
  const tiles = [...grid.children];
  const total = sum(tiles.map(shapeOf));
  const height = parseFloat(getComputedStyle(grid).getPropertyValue("--row"));
  const rows = Array.from({ length: Math.max(Math.round((total * height * 1.1) / grid.clientWidth), 1) }, () => []);
  let passed = 0;
  for (const tile of tiles) {
    rows[Math.floor(((passed + shapeOf(tile) / 2) / total) * rows.length)].push(tile);
    passed += shapeOf(tile);
  }
  for (const row of rows) {
    const width = sum(row.map(shapeOf));
    for (const tile of row) tile.style.setProperty("--share", `calc((100% - ${row.length} * var(--gap)) * ${shapeOf(tile) / width})`);
  }
  grid.classList.add("filled");
}
