// Empty states: how to connect each kind of source.

import { h } from '../dom.js';
import { empty } from './layout.js';

const snippet = (...lines) => h('pre', { tabindex: 0 }, h('code', lines.join('\n')));

export const connectFleet = () => empty('No fleet is being watched',
  h('p', 'Name a fleet in the configuration and restart. Its load signal and threshold come from its scaling policy.'),
  snippet('fleets:', '  - resource: endpoint/chat/variant/AllTraffic', '    region: us-east-1'),
  h('p', h('code', 'fleetwatch doctor'), ' checks the permissions that polling needs.'));

export const connectDeployment = () => empty('No tokens have been audited',
  h('p', 'Put a tap in front of a server, and send clients to the tap:'),
  snippet('deployments:', '  - name: chat', '    engine: vllm', '    tap:', '      listen: 127.0.0.1:8001',
    '      upstream: http://127.0.0.1:8000'),
  h('p', 'Or post recorded exchanges:'),
  snippet('curl --data-binary @exchanges.jsonl \\', `  ${new URL('api/v1/exchanges', location.href)}`));

export const connectStudy = () => empty('No study has been run',
  h('p', 'Mark each load test as a run, and its configuration is ranked here when the run ends:'),
  snippet('fleetwatch runs exec --resource endpoint/chat/variant/AllTraffic \\',
    '  --study march --config tokens --mix heavy -- ./load-test.sh'),
  h('p', 'Or load a recorded study:'),
  snippet('fleetwatch import path/to/study'));
