import { getAll } from '../api.js';
import { h } from '../dom.js';
import { count, secondsSince } from '../format.js';
import { alertLinks, alertsOnFleet, trouble } from '../parts/alerts.js';
import { connectFleet } from '../parts/connect.js';
import { availabilityLag, decisionLag, episodeAgainstLimit, outcomeBadge } from '../parts/lags.js';
import { badge, detail, heading, known, moreRows, panel, provisional, rowLimit, since, table, truncation, unknown } from '../parts/layout.js';
import { preset } from '../range.js';
import { href } from '../route.js';

const QUIET_SECONDS = 300;

export async function fleetsView(_, firing) {
  const list = await getAll('fleets');
  const sorted = sortFleets(list.items, firing);
  const group = (title, hint, name, fleets) => fleets.length > 0
    && panel(title, { hint }, fleetTable(fleets.slice(0, rowLimit(name)), firing), moreRows(name, fleets.length > rowLimit(name)));
  return {
    title: 'Fleets',
    content: [
      heading('Fleets'),
      group('Live', 'Each fleet’s latest episode; fleets with alerts first', 'rows', sorted.filter(isLive))
        || panel('Live', {}, connectFleet()),
      group('Imported', 'Recorded history, which raises no alerts', 'imported', sorted.filter((f) => !isLive(f))),
      truncation(list),
    ],
  };
}

const isLive = (status) => status.fleet.namespace === 'live';

export const isQuiet = (status) => !status.last_poll || secondsSince(status.last_poll.time) > QUIET_SECONDS;

export const sortFleets = (fleets, firing) =>
  fleets.toSorted((a, b) => trouble(alertsOnFleet(firing, a.fleet)) - trouble(alertsOnFleet(firing, b.fleet)));

export const placeOf = ({ namespace, account, region }) =>
  [namespace !== 'live' && `import ${namespace}`, region, account].filter(Boolean);

export const countsOf = (poll) => known(poll, () => [known(poll.current, count), ' of ', known(poll.desired, count)]);

const ofEpisode = (cell) => (status) => (status.last_episode ? cell(status.last_episode) : null);

export const fleetTable = (fleets, firing) => table([
  {
    label: 'Fleet',
    class: 'wide',
    cell: (f) => [
      h('a.name', { href: href('fleets', f.id, isQuiet(f) ? preset('all') : {}) }, f.fleet.resource),
      detail(h('span', placeOf(f.fleet).join(' · ')), alertLinks(alertsOnFleet(firing, f.fleet))),
    ],
  },
  {
    label: 'Instances',
    title: 'In service, of the count asked for',
    cell: (f) => [
      countsOf(f.last_poll),
      f.last_poll && detail(h('span', 'polled ', since(f.last_poll.time)), isLive(f) && isQuiet(f) && badge('warn', 'stale')),
    ],
  },
  {
    label: 'Latest episode',
    cell: ({ last_episode: e }) => (e ? [outcomeBadge(e), ' ', provisional(e), detail(since(e.onset))] : unknown('none yet')),
  },
  { label: 'Decision lag', class: 'num', cell: ofEpisode(decisionLag) },
  { label: 'Against the limit', cell: ofEpisode(episodeAgainstLimit) },
  { label: 'Availability lag', class: 'num', title: 'Includes provisioning, so it is never ranked or gated', cell: ofEpisode(availabilityLag) },
], fleets);
