import { get } from '../api.js';
import { alertCards, byUrgency } from '../parts/alerts.js';
import { heading, listEnd, note, nothingInRange, panel, rowLimit } from '../parts/layout.js';
import { bounds } from '../range.js';

export async function alertsView({ query }, firing) {
  const resolved = await get('alerts', { state: 'resolved', ...bounds(query), limit: rowLimit('rows') });
  return {
    title: 'Alerts',
    ranged: true,
    content: [
      heading('Alerts'),
      panel('Firing now', {}, alertCards(byUrgency(firing)) || note('No alert is firing.')),
      panel('Resolved', { hint: 'The latest incident of each alert that fired in this time range' },
        alertCards(resolved.items) || nothingInRange('resolved alerts'), listEnd('rows', resolved)),
    ],
  };
}
