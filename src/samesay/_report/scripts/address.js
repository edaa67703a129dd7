// The page's address: a view, then what differs from the list's defaults, as in
// `#row-7?search=tarn&sort=risk_any`. It is all in the fragment, so it works for a file too.

export function readAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, query: new URLSearchParams(query.join("?")) };
}

export function addressOf(view, query) {
  return `#${view}${String(query) && `?${query}`}`;
}
