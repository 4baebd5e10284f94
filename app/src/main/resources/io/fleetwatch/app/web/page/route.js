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

/** A link to a view. A preset time range travels along; a zoom belongs to the view it was made in. */
export function href(section, id = '', query = {}) {
  const all = { range: query.from ? null : currentRoute().query.range, ...query };
  const search = new URLSearchParams(Object.entries(all).filter(([, value]) => value)).toString();
  return `#/${section}${id && `/${encodeURIComponent(id)}`}${search && `?${search}`}`;
}

/** A link to the current view with some parameters changed; null removes one. */
export function hrefWith(changes) {
  const { section, id, query } = currentRoute();
  return href(section, id, { ...query, ...changes });
}

export function change(changes) {
  location.hash = hrefWith(changes);
}
