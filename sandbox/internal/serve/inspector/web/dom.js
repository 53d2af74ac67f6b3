// Builds and updates the DOM. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element. An attribute that is a function listens to the event of that name.
 * @param {string} spec A tag and its classes, such as "p.note".
 * @param {Record<string, string | boolean | undefined | ((event: Event) => unknown)>} [attributes]
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Sets an element's text, unless it has that text already: a screen reader would say it again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const builtFrom = new WeakMap();

/**
 * Makes a container show one element for each item. The element of an unchanged item stays, and so do
 * the selection and clicks in it. In a changed one, the focus returns to the same data-focus.
 * @template T
 * @param {Element} container
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} build
 */
export function reconcile(container, items, build) {
  const focused = document.activeElement;
  const spare = new Map([...container.children].map((child) => [builtFrom.get(child), child]));
  const wanted = items.map((item) => {
    const source = JSON.stringify(item);
    const element = spare.get(source) || build(item);
    spare.delete(source);
    builtFrom.set(element, source);
    return element;
  });
  const kept = new Set(wanted);
  [...container.children].filter((child) => !kept.has(child)).forEach((child) => child.remove());
  wanted.forEach((element, i) => {
    if (container.children[i] !== element) container.insertBefore(element, container.children[i] || null);
  });
  if (focused instanceof HTMLElement && focused !== document.activeElement && focused.dataset.focus) {
    const heir = container.querySelector(`[data-focus="${CSS.escape(focused.dataset.focus)}"]`);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
}
