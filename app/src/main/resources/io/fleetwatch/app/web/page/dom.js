// Builds elements, and updates the page in place. Strings only ever become text nodes or attribute
// values, so nothing that a model or a user wrote can become markup.

const properties = new WeakMap();
const isProperty = (name) => name.startsWith('on') || name === 'spec';
const isShown = (value) => value !== null && value !== undefined && value !== false;

/** `h('a.button', {href}, 'text')`. Attributes are optional; null and false are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const own = {};
  for (const [name, value] of Object.entries(attributes).filter(([, v]) => isShown(v))) {
    if (name === 'class') classes.push(value);
    else if (name === 'style') Object.assign(element.style, value);
    else if (isProperty(name)) own[name] = value;
    else element.setAttribute(name, value === true ? '' : value);
  }
  if (classes.length) element.className = classes.join(' ');
  properties.set(element, own);
  Object.assign(element, own);
  element.append(...rest.flat(Infinity).filter(isShown));
  return element;
}

/**
 * Makes the parent's children look like `content`, keeping the nodes that are already there, and
 * with them focus, selection and scroll position. Rows are matched by `data-key`.
 */
export function render(parent, ...content) {
  const wanted = content.flat(Infinity).filter(isShown)
    .map((node) => (node instanceof Node ? node : document.createTextNode(node)));
  const spare = new Map();
  for (const node of parent.childNodes) {
    const id = identity(node);
    if (!spare.has(id)) spare.set(id, []);
    spare.get(id).push(node);
  }
  const nodes = wanted.map((node) => {
    const existing = spare.get(identity(node))?.shift();
    return existing ? update(existing, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();

  const focused = document.activeElement;
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  // Moving a node takes the focus from it.
  if (focused?.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;

function update(existing, fresh) {
  if (!(existing instanceof Element)) {
    if (existing.data !== fresh.data) existing.data = fresh.data;
    return existing;
  }
  const own = properties.get(fresh) ?? {};
  for (const name of Object.keys(properties.get(existing) ?? {})) {
    if (!(name in own)) existing[name] = null;
  }
  properties.set(existing, own);
  Object.assign(existing, own);
  // A custom element draws its own inside.
  if (existing.localName.includes('-')) return existing;

  for (const name of existing.getAttributeNames()) {
    // Whether a <details> is open is the reader's choice.
    if (!fresh.hasAttribute(name) && name !== 'open') existing.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (existing.getAttribute(name) === value) continue;
    // The Content-Security-Policy refuses a style attribute, but not the style object.
    if (name === 'style') existing.style.cssText = fresh.style.cssText;
    else existing.setAttribute(name, value);
  }
  const chosen = fresh.localName === 'select' ? fresh.value : null;
  render(existing, [...fresh.childNodes]);
  if (chosen !== null && existing.value !== chosen) existing.value = chosen;
  return existing;
}
