// Light or dark: the system's choice until the reader makes one.

import { h } from './dom.js';

const CHOICE = 'fleetwatch.theme';
const system = matchMedia('(prefers-color-scheme: dark)');

const theme = () => localStorage.getItem(CHOICE) ?? (system.matches ? 'dark' : 'light');

function apply() {
  document.documentElement.dataset.theme = theme();
  dispatchEvent(new Event('themechange'));
}

export function themeButton() {
  const other = theme() === 'dark' ? 'light' : 'dark';
  const label = `Switch to the ${other} theme`;
  const onclick = () => {
    localStorage.setItem(CHOICE, other);
    apply();
  };
  return h('button.theme', { id: 'theme', 'aria-label': label, title: label, onclick });
}

system.addEventListener('change', apply);
apply();
