import { setToken } from '../api.js';
import { h } from '../dom.js';
import { empty } from '../parts/layout.js';

export function signIn(refused, done) {
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(event.target.elements.token.value.trim());
    event.target.reset();
    done();
  };
  return empty('This Fleetwatch needs its API token',
    h('p', 'It is kept in this tab only, and sent only to this address.'),
    h('form.sign-in', { onsubmit },
      h('label', { for: 'token' }, 'API token'),
      // A header can carry printable ASCII only.
      h('input', { id: 'token', name: 'token', type: 'password', required: true, pattern: '[ -~]+', autocomplete: 'current-password' }),
      h('button.button', 'Continue')),
    refused && h('p.refused', { role: 'alert' }, 'That token was refused.'));
}
