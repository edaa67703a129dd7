// The report's entry: shows the view that the address names, so Back and links to a row work.

import { addressOf, readAddress } from "./address.js";
import { entryByNumber, rowOf } from "./data.js";
import { fill, html, notice } from "./dom.js";
import { Labelling } from "./labelling.js";
import { RowList } from "./list.js";
import { overviewView } from "./overview.js";
import { resultView } from "./result.js";

const main = document.querySelector("main");
const rowList = new RowList((isSameStep) => {
  history[isSameStep ? "replaceState" : "pushState"](null, "", linkTo("overview"));
  updateTabs();
});
const overviewPage = overviewView(rowList);
let labellingPage;
let lastRow;
let overviewScroll = 0;

// Every link carries the list's settings, so they last through a reload of any view.
function linkTo(view) {
  return addressOf(view, rowList.query);
}

function updateTabs() {
  const isLabelling = readAddress().view === "label";
  for (const tab of document.querySelectorAll(".masthead nav a")) {
    tab.href = linkTo(tab.dataset.view);
    const isCurrent = (tab.dataset.view === "label") === isLabelling;
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
}

function rowPage(entry) {
  const at = rowList.found.indexOf(entry);
  const link = (text, other) =>
    at >= 0 && other && html("a", { href: linkTo(`row-${other.number}`) }, text);
  const known = { question: entry.question, wrong: entry.wrong, claimsWrong: entry.claims_wrong };
  return [
    html(
      "div",
      { class: "row-bar" },
      html("h2", { tabindex: -1, dir: "auto" }, entry.name),
      html(
        "nav",
        { "aria-label": "Rows" },
        html("a", { href: linkTo("overview") }, "All rows"),
        link("← Previous", rowList.found[at - 1]),
        link("Next →", rowList.found[at + 1]),
      ),
    ),
    resultView(rowOf(entry), known),
  ];
}

function route(event) {
  if (overviewPage.isConnected) overviewScroll = scrollY;
  const { view, query } = readAddress();
  rowList.restore(query);
  updateTabs();
  const number = view.match(/^row-(\d+)$/)?.[1];
  const entry = entryByNumber.get(Number(number));
  if (view === "label") fill(main, (labellingPage ??= new Labelling().element));
  else if (entry) fill(main, rowPage(entry));
  // Back and Forward between two settings of the list leave the keyboard where it is.
  else if (!number && main.firstChild === overviewPage) return;
  else
    fill(main, number && notice("warning", `Row ${number}`, "is not in this page."), overviewPage);

  // A reader who comes back to the list finds it, and the keyboard, where they left them.
  const lastLink = `a[href="${linkTo(`row-${lastRow}`)}"]`;
  const cameFrom = overviewPage.isConnected && main.querySelector(lastLink);
  if (event) (cameFrom || main.querySelector("h2")).focus({ preventScroll: true });
  scrollTo(0, overviewPage.isConnected ? overviewScroll : 0);
  lastRow = number;
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
