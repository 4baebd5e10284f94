import { get } from '../api.js';
import { h } from '../dom.js';
import { count, number, seconds } from '../format.js';
import { connectStudy } from '../parts/connect.js';
import { at, badge, detail, heading, known, panel, provisional, table } from '../parts/layout.js';
import { listEnd, page } from '../parts/paging.js';
import { href } from '../route.js';

export async function studiesView() {
  const list = await get('rankings', page('rows'));
  return {
    title: 'Studies',
    content: [
      heading('Studies'),
      panel('Rankings', { hint: 'Scaling configurations compared under load tests, newest first' },
        list.items.length ? studyTable(list.items) : connectStudy(), listEnd('rows', list)),
    ],
  };
}

export const feasibleOf = ({ configs }) => `${count(configs.filter((c) => c.feasible).length)} of ${count(configs.length)}`;

/** Two imports of the same files differ in nothing else. */
export const limitsOf = ({ limit_seconds: lag, max_breach_percent: breach, cost_weight: weight }) =>
  [`lag up to ${seconds(lag)}`, breach !== null && `breach up to ${number(breach)}%`, weight !== null && `cost weight ${number(weight)}`]
    .filter(Boolean).join(', ');

export const studyTable = (rankings) => table([
  {
    label: 'Study',
    class: 'wide',
    cell: (r) => [h('a.name', { href: href('studies', r.id) }, r.study), detail(`${limitsOf(r)}${r.namespace === 'live' ? '' : `; import ${r.namespace}`}`)],
  },
  { label: 'Winner', class: 'long', cell: (r) => [known(r.winner, String, 'none is feasible'), ' ', provisional(r)] },
  { label: 'Feasible', class: 'num', cell: feasibleOf },
  { label: 'Warnings', cell: (r) => h('span.badges', r.warnings.length ? [...new Set(r.warnings.map((w) => w.code))].map((code) => badge('warn', code)) : 'none') },
  { label: 'Last trial ended', cell: (r) => at(r.time) },
], rankings);
