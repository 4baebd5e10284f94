// Numbers and times as text. Rounding never turns "some" into "none", or "nearly all" into "all".

const numbers = (options) => new Intl.NumberFormat('en', options);
const whole = numbers({ maximumFractionDigits: 0 });
const short = numbers({ maximumSignificantDigits: 3 });
const tenths = numbers({ maximumFractionDigits: 1 });
const compact = numbers({ notation: 'compact', maximumSignificantDigits: 4 });

export const count = (n) => whole.format(n);
export const number = (n) => (Math.abs(n) >= 1000 ? whole : short).format(n);
export const tick = (n, format) => (Math.abs(n) >= 100_000 ? compact.format(n) : format(n));
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
export const sum = (byName) => Object.values(byName).reduce((total, n) => total + n, 0);

export function percent(share) {
  if (share > 0 && share < 0.00001) return '<0.001%';
  if (share < 1 && share > 0.999) return '>99.9%';
  return `${short.format(share * 100)}%`;
}

/** Lags stay in seconds, the unit of their limit, so that they compare at a glance. */
export const seconds = (s) => `${tenths.format(s)}\u00a0s`;

export function duration(s) {
  if (s < 60) return `${Math.floor(s)}\u00a0s`;
  if (s < 3600) return `${Math.floor(s / 60)}\u00a0min`;
  if (s < 2 * 86_400) return `${tenths.format(s / 3600)}\u00a0h`;
  return `${Math.floor(s / 86_400)}\u00a0days`;
}

export const secondsSince = (time) => (Date.now() - new Date(time)) / 1000;

export function ago(time) {
  const elapsed = secondsSince(time);
  if (elapsed < -60) return `in ${duration(-elapsed)}`;
  return elapsed < 5 ? 'just now' : `${duration(elapsed)} ago`;
}

const timeOfDay = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const dayOfYear = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
const fullDate = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

/** Local time, with as much of the date as differs from today's. */
export function clock(time) {
  const date = new Date(time);
  const today = new Date();
  if (Number.isNaN(date.getTime())) return String(time);
  if (date.toDateString() === today.toDateString()) return timeOfDay.format(date);
  const day = date.getFullYear() === today.getFullYear() ? dayOfYear : fullDate;
  return `${day.format(date)}, ${timeOfDay.format(date)}`;
}

/** `no-decision` and `greedy_violations` as words. */
export const words = (name) => name.replaceAll(/[-_]/g, ' ');
