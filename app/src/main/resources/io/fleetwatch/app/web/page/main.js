// The frame around the views: finds the view for the address, keeps it fresh, and says when it is not.

import { ApiError, forgetToken, get, getAll, hasToken } from './api.js';
import { h, render } from './dom.js';
import { clock, plural } from './format.js';
import { downBanner } from './parts/down.js';
import { empty } from './parts/layout.js';
import { rangePicker } from './range.js';
import { currentRoute, href } from './route.js';
import { themeButton } from './theme.js';
import { alertView } from './views/alert.js';
import { alertsView } from './views/alerts.js';
import { deadLettersView } from './views/dead-letters.js';
import { deploymentView } from './views/deployment.js';
import { deploymentsView } from './views/deployments.js';
import { fleetView } from './views/fleet.js';
import { fleetsView } from './views/fleets.js';
import { overviewView } from './views/overview.js';
import { signIn } from './views/sign-in.js';
import { studiesView } from './views/studies.js';
import { studyView } from './views/study.js';

const REFRESH_MS = 3000;
const SLOWEST_REFRESH_MS = 20_000;

// A view takes the route and `{firing, progress, doubt}`, and resolves to `{title, content, ranged}`.
const SECTIONS = new Map([
  ['', { label: 'Overview', list: overviewView }],
  ['alerts', { label: 'Alerts', list: alertsView, item: alertView }],
  ['fleets', { label: 'Fleets', list: fleetsView, item: fleetView }],
  ['deployments', { label: 'Deployments', list: deploymentsView, item: deploymentView }],
  ['studies', { label: 'Studies', list: studiesView, item: studyView }],
  ['dead-letters', { list: deadLettersView }],
]);

const element = (id) => document.getElementById(id);
const state = { paused: false, trouble: null, down: [], firing: [], ranged: false, place: null, address: null, shownAt: null };
let latestRefresh = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const thisRefresh = ++latestRefresh;
  const route = currentRoute();
  const began = performance.now();
  // Asked apart from the view, since what is down may be the reason that the view fails.
  const health = get('health').catch(() => ({ down: [] }));
  const [outcome, { down }] = await Promise.all([load(route, health).catch((error) => ({ error })), health]);
  if (thisRefresh !== latestRefresh) return;

  state.down = down;
  if (outcome.error?.status === 401) {
    askForToken(route);
  } else {
    if (outcome.error) showFailure(route, outcome.error);
    else showView(route, outcome);
    // A view that is slow to answer is asked less often, so that open tabs can't swamp the server.
    const wait = document.hidden ? SLOWEST_REFRESH_MS : Math.max(REFRESH_MS, 4 * (performance.now() - began));
    state.paused &&= !isCutOff();
    if (!state.paused) timer = setTimeout(refresh, Math.min(wait, SLOWEST_REFRESH_MS));
  }
  drawFrame();
}

async function load(route, health) {
  const [alerts, progress, { down }] = await Promise.all([getAll('alerts', { state: 'firing' }), get('progress'), health]);
  const trouble = troubleOf(alerts, progress);
  const doubt = down.length > 0 ? 'Part of Fleetwatch is down' : trouble?.doubt;
  const section = SECTIONS.get(route.section);
  const view = (route.id ? section?.item : section?.list) ?? unknownView;
  return { alerts, trouble, view: await view(route, { firing: alerts.items, progress, doubt }) };
}

/** Why the findings may not be current, though the API answers. */
function troubleOf(alerts, { token_records_waiting: tokens, fleet_records_waiting: fleets }) {
  if (alerts.stale) {
    return { label: 'Stale', doubt: 'Findings may be missing', text: 'Fleetwatch is not up to date with Kafka, so newer findings may be missing here.' };
  }
  if (tokens + fleets > 0) {
    const text = `Findings are behind: ${plural(tokens + fleets, 'input record')} not judged yet. If this lasts, check that an instance runs the streams role.`;
    return { label: 'Behind', doubt: 'Findings are behind', text };
  }
  if (tokens === null || fleets === null) {
    return { label: 'Unsure', doubt: 'Findings may be behind', text: 'Kafka does not say whether all input has been judged. Run fleetwatch doctor.' };
  }
  return null;
}

const unknownView = () => ({
  title: 'Not found',
  content: empty('There is no such view', h('p', h('a', { href: href('') }, 'Go to the overview'))),
});

function showView(route, { alerts, trouble, view }) {
  Object.assign(state, { firing: alerts.items, trouble });
  show(route, view);
  state.address = location.hash;
  state.shownAt = Date.now();
}

function showFailure(route, error) {
  if (!(error instanceof ApiError)) console.error(error);
  const lost = error.status === 0 || error.status >= 500;
  const kept = lost && state.address === location.hash;
  state.trouble = {
    label: lost ? 'Offline' : 'Error',
    text: kept && `Connection lost. ${error.message} What you see is from ${clock(state.shownAt)}.`,
  };
  if (kept) return;
  // Figures for another address must not stand under this one.
  state.address = null;
  state.firing = [];
  const advice = lost ? 'This page keeps trying.' : h('a', { href: href(route.section, route.id) }, 'Reset this view');
  show(route, {
    title: 'Unavailable',
    content: empty(lost ? 'Waiting for Fleetwatch' : 'This view cannot be shown', h('p', error.message), h('p', advice)),
  });
}

function askForToken(route) {
  const refused = hasToken();
  forgetToken();
  Object.assign(state, { firing: [], trouble: { label: 'Locked' }, address: null });
  show(route, { title: 'API token', content: signIn(refused, refresh) });
  element('token').focus();
}

function show(route, { title, content, ranged = false }) {
  const place = `${route.section}/${route.id}`;
  const moved = state.place !== null && state.place !== place;
  Object.assign(state, { place, ranged });
  document.title = `${state.firing.length ? `(${state.firing.length}) ` : ''}${title} · Fleetwatch`;
  render(element('main'), h('div.view', { 'data-key': place }, content));
  if (moved) {
    scrollTo(0, 0);
    element('main').focus({ preventScroll: true });
  }
}

const isCutOff = () => ['Offline', 'Error', 'Locked'].includes(state.trouble?.label);

function signOut() {
  forgetToken();
  refresh();
}

/** A page that has lost its connection can't be paused, or it would never recover. */
function togglePause() {
  state.paused = !state.paused && !isCutOff();
  if (state.paused) {
    clearTimeout(timer);
    latestRefresh++;
  } else {
    refresh();
  }
  drawFrame();
}

function drawFrame() {
  const route = currentRoute();
  const critical = state.firing.some((alert) => alert.severity === 'critical');
  render(element('nav'), [...SECTIONS].filter(([, { label }]) => label).map(([name, { label }]) =>
    h('a', { href: href(name), 'aria-current': name === route.section && 'page' },
      label,
      name === 'alerts' && state.firing.length > 0
        && h('span.tally', { class: critical ? 'bad' : 'warn', title: 'Firing now' }, state.firing.length))));

  const trouble = state.down.length > 0 ? 'Degraded' : state.trouble?.label;
  render(element('controls'),
    state.ranged && rangePicker(route.query),
    h('button.live',
      {
        id: 'live',
        class: (state.paused && 'paused') || (trouble && 'lost'),
        title: state.paused ? 'Resume updates' : (isCutOff() && 'Try again now') || 'Pause updates',
        onclick: togglePause,
      },
      state.paused ? 'Paused' : trouble ?? 'Live'),
    themeButton());
  render(element('paused'), state.paused && `Paused. What you see is as of ${clock(state.shownAt)}.`);
  render(element('connection'), state.trouble?.text);
  element('sign-out').hidden = !hasToken();
  render(element('down'), downBanner(state.down));
}

element('zone').textContent = `Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`;
element('skip').onclick = () => element('main').focus();
element('sign-out').onclick = signOut;
addEventListener('hashchange', refresh);
addEventListener('changed', refresh);
addEventListener('themechange', drawFrame);
document.addEventListener('visibilitychange', () => {
  if (!document.hidden && !state.paused) refresh();
});
refresh();
