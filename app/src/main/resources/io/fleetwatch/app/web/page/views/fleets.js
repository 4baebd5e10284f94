import { getAll } from '../api.js';
import { h } from '../dom.js';
import { count, words } from '../format.js';
import { alertLinks, alertsOnFleet, trouble } from '../parts/alerts.js';
import { connectFleet } from '../parts/connect.js';
import { availabilityLag, decisionLag, episodeAgainstLimit, outcomeBadge } from '../parts/lags.js';
import { badge, detail, heading, known, panel, provisional, since, table, truncation, unknown } from '../parts/layout.js';
import { moreRows, pageOf } from '../parts/paging.js';
import { fleetReason } from '../parts/reasons.js';
import { preset } from '../range.js';
import { href } from '../route.js';
import { limitsOf } from './studies.js';

export async function fleetsView(_, { firing }) {
  const list = await getAll('fleets');
  const sorted = sortFleets(list.items, firing);
  const imported = sorted.filter((f) => !isLive(f));
  const rankings = imported.length ? (await getAll('rankings')).items : [];
  const group = (title, hint, name, fleets) => fleets.length > 0
    && panel(title, { hint }, fleetTable(pageOf(name, fleets), firing, rankings), moreRows(name, fleets.length));
  return {
    title: 'Fleets',
    content: [
      heading('Fleets'),
      group('Live', 'Each policy’s latest verdict; fleets with alerts first', 'rows', sorted.filter(isLive))
        || panel('Live', {}, connectFleet()),
      group('Imported', 'Recorded history, which raises no alerts', 'imported', imported),
      truncation(list),
    ],
  };
}

export const isLive = (status) => status.fleet.namespace === 'live';

/** An episode that subsided or is still open says nothing of the policy, and must not hide one that does. */
export const headline = (status) => status.last_verdict ?? status.last_episode;

/** An import's namespace is only a hash, so its studies and their limits say what it is. */
export const studiesOf = (status, rankings) => rankings
  .filter((r) => !isLive(status) && r.namespace === status.fleet.namespace)
  .map((r) => h('span', 'study ', h('a', { href: href('studies', r.id) }, r.study), ` (${limitsOf(r)})`));

export const sortFleets = (fleets, firing) =>
  fleets.toSorted((a, b) => trouble(alertsOnFleet(firing, a.fleet)) - trouble(alertsOnFleet(firing, b.fleet)));

export const placeOf = ({ namespace, account, region }) =>
  [namespace !== 'live' && `import ${namespace}`, region, account].filter(Boolean);

export const countsOf = (poll) => known(poll, () => [known(poll.current, count), ' of ', known(poll.desired, count)]);

const ofEpisode = (cell) => (status) => (headline(status) ? cell(headline(status)) : null);

function verdict(status) {
  const [shown, last] = [headline(status), status.last_episode];
  return [
    status.unjudged && [badge('warn', 'not judged'), detail(h('span', 'It ', fleetReason(status).text))],
    shown && h('div', outcomeBadge(shown), ' ', provisional(shown), detail(since(shown.onset))),
    shown && last.onset !== shown.onset && detail(`latest rise: ${words(last.outcome)}`),
    !shown && !status.unjudged && unknown('no rise in load yet'),
  ];
}

export const fleetTable = (fleets, firing, rankings = []) => table([
  {
    label: 'Fleet',
    class: 'wide',
    cell: (f) => [
      h('a.name', { href: href('fleets', f.id, !isLive(f) || ['not_polled_lately', 'retired'].includes(f.unjudged) ? preset('all') : {}) }, f.fleet.resource),
      detail(h('span', placeOf(f.fleet).join(' · ')), studiesOf(f, rankings), alertLinks(alertsOnFleet(firing, f.fleet))),
    ],
  },
  {
    label: 'Instances',
    title: 'In service, of the count asked for',
    cell: (f) => [countsOf(f.last_poll), f.last_poll && detail(h('span', 'polled ', since(f.last_poll.time)))],
  },
  { label: 'Latest verdict', class: 'long', cell: verdict },
  { label: 'Decision lag', class: 'num', cell: ofEpisode(decisionLag) },
  { label: 'Against the limit', cell: ofEpisode(episodeAgainstLimit) },
  { label: 'Availability lag', class: 'num', title: 'Includes provisioning, so it is never ranked or gated', cell: ofEpisode(availabilityLag) },
], fleets);
