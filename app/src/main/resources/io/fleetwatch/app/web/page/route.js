// All of a view's state is in the address, `#/section/id?name=value`, so every view can be linked to.

export function currentRoute() {
  const [, section = '', id = '', query = ''] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return { section, id: decode(id), query: Object.fromEntries(new URLSearchParams(query)) };
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    // A link cut short in the middle of an escape: the view will say that it knows no such thing.
    return text;
  }
}

/**
 * A link to a view. A preset time range travels along; a zoom belongs to the view it was made in.
 * An empty value is kept, since as a filter it means "unknown".
 */
export function href(section, id = '', query = {}) {
  const all = { range: query.from || query.to ? null : currentRoute().query.range, ...query };
  const search = new URLSearchParams(Object.entries(all).filter(([, value]) => value || value === '')).toString();
  return `#/${section}${id && `/${encodeURIComponent(id)}`}${search && `?${search}`}`;
}

/** A link to the current view with some parameters changed; null removes one. Every list starts again. */
export function hrefWith(changes) {
  const { section, id, query } = currentRoute();
  const kept = Object.entries(query).filter(([name]) => !name.endsWith('_after'));
  return href(section, id, { ...Object.fromEntries(kept), ...changes });
}

export function change(changes) {
  location.hash = hrefWith(changes);
}
