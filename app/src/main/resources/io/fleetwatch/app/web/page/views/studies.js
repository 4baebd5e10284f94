import { get } from '../api.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { connectStudy } from '../parts/connect.js';
import { at, badge, detail, heading, known, listEnd, panel, provisional, rowLimit, table } from '../parts/layout.js';
import { href } from '../route.js';

export async function studiesView() {
  const list = await get('rankings', { limit: rowLimit('rows') });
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

export const studyTable = (rankings) => table([
  {
    label: 'Study',
    class: 'wide',
    cell: (r) => [h('a.name', { href: href('studies', r.id) }, r.study), r.namespace !== 'live' && detail(`import ${r.namespace}`)],
  },
  { label: 'Winner', cell: (r) => [known(r.winner, String, 'none is feasible'), ' ', provisional(r)] },
  { label: 'Feasible', class: 'num', cell: feasibleOf },
  { label: 'Warnings', cell: (r) => h('span.badges', r.warnings.length ? [...new Set(r.warnings.map((w) => w.code))].map((code) => badge('warn', code)) : 'none') },
  { label: 'Last trial ended', cell: (r) => at(r.time) },
], rankings);
