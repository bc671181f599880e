// Chooses, searches and sorts the boards. It listens on the document, since the arena replaces the report as it refits.
(() => {
  document.addEventListener("input", ({ target }) => {
    const report = target.closest?.("#board");
    if (!report) return;
    const chosen = report.querySelector("select")?.selectedIndex ?? 0;
    report.querySelectorAll("section").forEach((board, index) => (board.hidden = index !== chosen));
    const sought = report.querySelector("input").value.trim().toLowerCase();
    for (const row of report.querySelectorAll("tbody tr")) {
      row.hidden = !row.querySelector(".model").textContent.toLowerCase().includes(sought);
    }
  });

  document.addEventListener("click", ({ target }) => {
    const heading = target.closest?.("#board th");
    if (!heading) return;
    const reversed = heading.dataset.order === "first";
    for (const other of heading.parentElement.children) {
      delete other.dataset.order;
      other.removeAttribute("aria-sort");
    }
    heading.dataset.order = reversed ? "last" : "first";
    heading.ariaSort = reversed !== heading.matches(".score, .corrected, .votes") ? "descending" : "ascending";
    const key = (row) => row.cells[heading.cellIndex].dataset.key;
    const compare = heading.matches(".model, .provider, .licence") ? (a, b) => a.localeCompare(b) : (a, b) => a - b;
    const body = heading.closest("table").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => (reversed ? -1 : 1) * compare(key(a), key(b))));
  });
})();
