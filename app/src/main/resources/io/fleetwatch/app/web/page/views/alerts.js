import { get, getAll } from '../api.js';
import { alertCards, byUrgency } from '../parts/alerts.js';
import { heading, note, nothingInRange, panel } from '../parts/layout.js';
import { listEnd, page } from '../parts/paging.js';
import { silenceTable } from '../parts/silences.js';
import { bounds } from '../range.js';

export async function alertsView({ query }, { firing }) {
  const [past, silences] = await Promise.all([
    get('incidents', { state: 'resolved', ...bounds(query), ...page('rows') }),
    getAll('silences', { since: '0s' }),
  ]);
  return {
    title: 'Alerts',
    ranged: true,
    content: [
      heading('Alerts'),
      panel('Firing now', {}, alertCards(byUrgency(firing)) || note('No alert is firing.')),
      silences.items.length > 0
        && panel('Silences', { hint: 'These alerts still fire, but no receiver is told' }, silenceTable(silences.items)),
      panel('Past incidents', { hint: 'Each time that an alert fired in this time range, up to seven days back' },
        alertCards(past.items) || nothingInRange('past incidents'), listEnd('rows', past)),
    ],
  };
}
