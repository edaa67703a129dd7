// The data inside the report. A row is parsed only when it is needed, so the page opens quickly.

export const report = JSON.parse(document.getElementById("report").textContent);

const linesOf = (id) => document.getElementById(id).textContent.split("\n");
const [rowLines, layoutLines] = [linesOf("rows"), linesOf("layouts")];
report.entries.forEach((entry, position) => {
  entry.line = rowLines[position];
  entry.layouts = layoutLines[position];
});

export const entryByNumber = new Map(report.entries.map((entry) => [entry.number, entry]));

// `texts` stands in where the row's own fields are not the plain text that was scored.
export function fieldsOf(entry) {
  return { ...JSON.parse(entry.line), ...entry.texts };
}

export function rowOf(entry) {
  return { ...fieldsOf(entry), layouts: JSON.parse(entry.layouts || null) };
}
