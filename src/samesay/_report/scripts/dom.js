// Builds elements. Text only ever becomes a text node, so no one's words can act as markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

// Children may be nested lists. A null, undefined or false child is left out.
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) content.append(child);
  element.replaceChildren(content);
  return element;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy refuses style attributes, but not properties.
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function card(title, className, ...children) {
  return html("section", { class: `card ${className}` }, html("h3", {}, title), children);
}

export function hint(...children) {
  return html("p", { class: "hint" }, children);
}

export function notice(kind, heading, ...children) {
  return html("p", { class: `notice ${kind}` }, html("strong", {}, heading), " ", children);
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

export function fold(summary, ...children) {
  return html("details", { class: "card" }, html("summary", {}, summary), children);
}

// `choices` holds [value, text] pairs.
export function menu(label, choices, onchoice) {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  const onchange = (event) => onchoice(event.target.value);
  const select = html("select", { onchange, "aria-label": label }, options);
  return html("label", { class: "field" }, html("span", {}, label), select);
}

// Someone's words, in their own direction and with their own line breaks.
export function words(tag, text, className = "") {
  return html(tag, { class: `words ${className}`, dir: "auto" }, text);
}
