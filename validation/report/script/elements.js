// Builds the page's elements, and reads its data. Text reaches the page only as text nodes.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const rounded = (value, digits = 3) => String(Number(value.toPrecision(digits)));
const key = (style, ...children) => html("span", { class: `key ${style}` }, html("i", {}), ...children);

/** Each run's label and data; null for data that cannot be read, such as a foreign file's timings. */
function runsOf(kind) {
  return [...document.querySelectorAll(`.${kind}-data`)].map((node) => {
    try {
      return { label: node.dataset.label, data: JSON.parse(node.textContent) };
    } catch {
      return { label: node.dataset.label, data: null };
    }
  });
}
