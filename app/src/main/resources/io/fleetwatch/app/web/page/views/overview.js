// What is wrong now, and what is being watched.

import { get, getAll } from '../api.js';
import { h } from '../dom.js';
import { count, percent, plural } from '../format.js';
import { alertCards, byUrgency, toneOf } from '../parts/alerts.js';
import { connectDeployment, connectFleet } from '../parts/connect.js';
import { note, panel, prose } from '../parts/layout.js';
import { moreRows, pageOf } from '../parts/paging.js';
import { fleetReason, reasonList, tokenReason, unjudged } from '../parts/reasons.js';
import { href } from '../route.js';
import { deploymentTable, isIdle, isMostlyUnjudged, sortDeployments } from './deployments.js';
import { fleetTable, sortFleets } from './fleets.js';
import { studyTable } from './studies.js';

const SHOWN = 8;

export async function overviewView(_, { firing, progress, doubt }) {
  const [{ items: known }, { items: deployments }, studies] = await Promise.all([
    getAll('fleets', { namespace: 'live' }),
    getAll('deployments'),
    get('rankings', { limit: 3 }),
  ]);
  const fleets = known.filter((fleet) => fleet.unjudged !== 'retired');
  const blind = blindSpots(fleets, deployments, progress);
  return {
    title: 'Overview',
    content: [
      verdict(firing, fleets, deployments, blind, doubt),
      alertCards(byUrgency(firing).slice(0, SHOWN)),
      rest('alerts', firing),
      blind.length > 0 && panel('Not being judged', {}, reasonList(pageOf('blind', blind)), moreRows('blind', blind.length)),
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

function blindSpots(fleets, deployments, progress) {
  const link = (section, id, name) => h('a', { href: href(section, id) }, name);
  return [
    ...(progress.unseen_fleets ?? []).map((name) => ({
      text: `${name} is configured, and has never been polled`,
      remedy: prose('Check that an instance runs the `poll` role, and run `fleetwatch doctor`.'),
    })),
    progress.discovers_fleets && !fleets.length && { text: 'Discovery has found no fleet', remedy: prose('Run `fleetwatch doctor`.') },
    ...fleets.filter((f) => f.unjudged).map((f) =>
      ({ ...fleetReason(f), text: [link('fleets', f.id, f.fleet.resource), ' ', fleetReason(f).text] })),
    ...(progress.unseen_deployments ?? []).map((name) => ({
      text: `${name} is configured, and no token of it has arrived`,
      remedy: prose('Check that its clients go through the tap, or that its collector posts here.'),
    })),
    ...deployments.map((d) => ofDeployment(d, link('deployments', d.deployment, d.deployment))),
  ].filter(Boolean);
}

function ofDeployment(deployment, name) {
  if (isIdle(deployment)) {
    return { text: [name, ' has had no recent tokens'], remedy: 'If it has traffic, check its tap or collector.' };
  }
  const tally = deployment.recent.judged_share === null ? deployment : deployment.recent;
  const [commonest] = unjudged(tally.counts);
  if (!isMostlyUnjudged(tally) || !commonest) return null;
  const { text, remedy } = tokenReason(commonest);
  return { text: [name, ` has ${percent(tally.judged_share)} of its latest tokens judged: `, text], remedy };
}

/** No alert is good news only if everything is being judged, and the findings are current. */
function verdict(firing, fleets, deployments, blind, doubt) {
  const watched = `Watching ${plural(fleets.length, 'fleet')} and ${plural(deployments.length, 'deployment')}.`;
  const banner = (tone, title, text = watched) =>
    h('header.verdict', { class: tone }, h('h1', { 'aria-live': 'polite' }, title), h('p', text));

  if (firing.length) {
    const critical = firing.filter((alert) => alert.severity === 'critical').length;
    return banner(toneOf(byUrgency(firing)[0]),
      `${plural(firing.length, 'alert')} firing${critical ? `, ${count(critical)} critical` : ''}`);
  }
  if (doubt) return banner('warn', doubt, 'No alert is known to be firing, but that is no good news until this is mended.');
  if (blind.length) return banner('warn', 'No alert is firing, but not everything is being judged');
  if (!fleets.length && !deployments.length) {
    return banner('plain', 'Nothing is being watched yet', 'Connect a fleet or a deployment, and its findings appear here.');
  }
  return banner('good', 'No alert is firing');
}
