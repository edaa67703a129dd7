// The data inside the report. A row is parsed only when it is needed, so the page opens quickly.

export const report = JSON.parse(document.getElementById("report").textContent);

const rowLines = document.getElementById("rows").textContent.split("\n");
report.entries.forEach((entry, position) => {
  entry.line = rowLines[position];
});

export const entryByNumber = new Map(report.entries.map((entry) => [entry.number, entry]));

// `texts` stands in where the row's own fields are not the plain text that was scored.
export function rowOf(entry) {
  return { ...JSON.parse(entry.line), ...entry.texts };
}
