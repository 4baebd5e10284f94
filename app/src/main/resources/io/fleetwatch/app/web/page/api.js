// Reads the JSON API of the instance that served the page.

const TOKEN = 'fleetwatch.token';
const TIMEOUT_MS = 10_000;
export const MAX_LIMIT = 1000;

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// Session storage, so that the token leaves with the tab.
export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);
export const forgetToken = () => sessionStorage.removeItem(TOKEN);

export function get(route, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null && value !== undefined);
  return call(`${route}?${new URLSearchParams(given)}`);
}

export const post = (route, body) => call(route, { method: 'POST', body: JSON.stringify(body) });

async function call(path, request) {
  let response;
  try {
    response = await fetch(`api/v1/${path}`, {
      ...request,
      headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {},
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new ApiError(0, 'Fleetwatch is not answering.');
  }
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(response.status, body?.error ?? `The answer was not the API's (HTTP ${response.status}).`);
}

/** Every page of a short list, for views that sort it by trouble and so must see all of it. */
export async function getAll(route, parameters = {}) {
  const list = await get(route, { ...parameters, limit: MAX_LIMIT });
  while (list.next) {
    const page = await get(route, { ...parameters, limit: MAX_LIMIT, cursor: list.next });
    list.items.push(...page.items);
    list.next = page.next;
  }
  return list;
}

/** The item with this id, or undefined. */
export const getOne = async (route, id) => (await get(route, { id })).items[0];

/** A fleet's id, made as the topics' keys are. */
export const fleetId = ({ namespace = 'live', account = '', region = '', resource }) =>
  [namespace, account, region, resource].map((part) => part.replaceAll('%', '%25').replaceAll('|', '%7C')).join('|');
