const collator = new Intl.Collator("en", { numeric: true });

function sortKey(row, column) {
  const cell = row.cells[column];
  return cell.dataset.value ?? cell.textContent.trim();
}

function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = table.tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => sortKey(row, heading.cellIndex));
    // Cells with no figure stay last in both directions.
    if (!a || !b) return !a - !b;
    return sign * (isNaN(a - b) ? collator.compare(a, b) : a - b);
  });
  for (const row of rows) body.append(row);
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of table.tHead.lastElementChild.cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(table, heading));
  }
}
