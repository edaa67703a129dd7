// The report's entry: shows the view that the address names, so Back and links to a row work.

import { entryByNumber, rowOf } from "./data.js";
import { fill, html, notice } from "./dom.js";
import { Labelling } from "./labelling.js";
import { RowList } from "./list.js";
import { overviewView } from "./overview.js";
import { resultView } from "./result.js";

const main = document.querySelector("main");
const rowList = new RowList();
const overviewPage = overviewView(rowList);
let labellingPage;
let lastRow;
let overviewScroll = 0;

function rowPage(entry) {
  const at = rowList.found.indexOf(entry);
  const link = (text, other) =>
    at >= 0 && other && html("a", { href: `#row-${other.number}` }, text);
  const known = { question: entry.question, wrong: entry.wrong, claimsWrong: entry.claims_wrong };
  return [
    html(
      "div",
      { class: "row-bar" },
      html("h2", { tabindex: -1, dir: "auto" }, entry.name),
      html(
        "nav",
        { "aria-label": "Rows" },
        html("a", { href: "#overview" }, "All rows"),
        link("← Previous", rowList.found[at - 1]),
        link("Next →", rowList.found[at + 1]),
      ),
    ),
    resultView(rowOf(entry), known),
  ];
}

function route(event) {
  if (overviewPage.isConnected) overviewScroll = scrollY;
  const number = location.hash.match(/^#row-(\d+)$/)?.[1];
  const isLabelling = location.hash === "#label";
  const entry = entryByNumber.get(Number(number));
  if (isLabelling) fill(main, (labellingPage ??= new Labelling().element));
  else if (entry) fill(main, rowPage(entry));
  else
    fill(main, number && notice("warning", `Row ${number}`, "is not in this page."), overviewPage);

  for (const tab of document.querySelectorAll(".masthead nav a")) {
    tab.setAttribute("aria-current", (tab.hash === "#label") === isLabelling ? "page" : "false");
  }
  // A reader who comes back to the list finds it, and the keyboard, where they left them.
  const cameFrom = overviewPage.isConnected && main.querySelector(`a[href="#row-${lastRow}"]`);
  if (event) (cameFrom || main.querySelector("h2")).focus({ preventScroll: true });
  scrollTo(0, overviewPage.isConnected ? overviewScroll : 0);
  lastRow = number;
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
