/** An element of the page's fixed frame. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** A new element. Strings among its children become text nodes. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const SVG = "http://www.w3.org/2000/svg";
const SHAPES = new Set([
  "svg",
  "g",
  "rect",
  "circle",
  "ellipse",
  "line",
  "polyline",
  "polygon",
  "path",
  "text",
  "tspan",
  "title",
]);

/** Builds SVG source as shapes and text alone, so that nothing in it can run or load. */
export function drawing(source: string): SVGSVGElement | undefined {
  const copy = copyShapes(new DOMParser().parseFromString(source, "image/svg+xml").documentElement);
  return copy instanceof SVGSVGElement ? copy : undefined;
}

function copyShapes(node: Node): Node | string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || !SHAPES.has(node.localName)) return "";
  const copy = document.createElementNS(SVG, node.localName);
  for (const { name, value } of node.attributes) {
    if (!/^(on|style$|xmlns)|href$/i.test(name)) copy.setAttribute(name, value);
  }
  for (const child of node.childNodes) copy.append(copyShapes(child));
  return copy;
}
