// What is wrong now, and what is being watched.

import { get, getAll } from '../api.js';
import { h } from '../dom.js';
import { count, plural } from '../format.js';
import { alertCards, byUrgency, toneOf } from '../parts/alerts.js';
import { connectDeployment, connectFleet } from '../parts/connect.js';
import { note, panel } from '../parts/layout.js';
import { href } from '../route.js';
import { deploymentTable, isIdle, isUnverified, sortDeployments } from './deployments.js';
import { fleetTable, isQuiet, sortFleets } from './fleets.js';
import { studyTable } from './studies.js';

const SHOWN = 8;

export async function overviewView(_, firing) {
  const [{ items: fleets }, { items: deployments }, studies] = await Promise.all([
    getAll('fleets', { namespace: 'live' }),
    getAll('deployments'),
    get('rankings', { limit: 3 }),
  ]);
  return {
    title: 'Overview',
    content: [
      verdict(firing, fleets, deployments),
      alertCards(byUrgency(firing).slice(0, SHOWN)),
      rest('alerts', firing),
      panel('Fleets', { hint: 'How soon each scaling policy asked for more after load last rose' },
        fleets.length ? [fleetTable(sortFleets(fleets, firing).slice(0, SHOWN), firing), rest('fleets', fleets)] : connectFleet()),
      panel('Deployments', { hint: 'Whether each sampler keeps to its requests’ settings, since first seen' },
        deployments.length
          ? [deploymentTable(sortDeployments(deployments, firing).slice(0, SHOWN), firing), rest('deployments', deployments)]
          : connectDeployment()),
      studies.items.length > 0 && panel('Latest studies', {}, studyTable(studies.items)),
    ],
  };
}

const rest = (section, items) =>
  items.length > SHOWN && note(h('a', { href: href(section) }, `All ${count(items.length)} ${section}`));

/** No alert is good news only as far as something is being seen. */
function verdict(firing, fleets, deployments) {
  const blind = [
    [fleets.filter(isQuiet).length, 'fleet', 'not polled lately'],
    [deployments.filter(isIdle).length, 'deployment', 'with no recent tokens'],
    [deployments.filter(isUnverified).length, 'deployment', 'with no token verified'],
  ].filter(([n]) => n > 0).map(([n, noun, why]) => `${plural(n, noun)} ${why}`);
  const watched = `Watching ${plural(fleets.length, 'fleet')} and ${plural(deployments.length, 'deployment')}`;
  const banner = (tone, title, text = `${[watched, ...blind].join('; ')}.`) =>
    h('header.verdict', { class: tone }, h('h1', { 'aria-live': 'polite' }, title), h('p', text));

  if (firing.length) {
    const critical = firing.filter((alert) => alert.severity === 'critical').length;
    return banner(toneOf(byUrgency(firing)[0]),
      `${plural(firing.length, 'alert')} firing${critical ? `, ${count(critical)} critical` : ''}`);
  }
  if (!fleets.length && !deployments.length) {
    return banner('plain', 'Nothing is being watched yet', 'Connect a fleet or a deployment, and its findings appear here.');
  }
  return banner(blind.length ? 'plain' : 'good', 'No alert is firing');
}
