// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file keeps a call that Claude Code fails to answer from holding up the session.
//
// A timer for each call would cost about as much as the call. So time is counted in the ticks of
// the one timer that register.js starts.

export const TICK_MS = 200;
const PATIENCE_MS = 500;

const pendingCalls = new Set();
let ticks = 0;

export function ticksSoFar() {
  return ticks;
}

// Count one tick, and give up on the calls that have taken too long.
export function tick() {
  ticks += 1;
  for (const pending of pendingCalls) {
    const waitedMs = (ticks - pending.firstTick) * TICK_MS;
    if (waitedMs > PATIENCE_MS) pending.giveUp();
  }
}

// Return a promise of the call's result, which is `undefined` if the call fails or takes too long.
// In the second case `onLate` is called first.
export function inTime(call, onLate) {
  return new Promise((resolve) => {
    const finish = (result) => {
      pendingCalls.delete(pending);
      resolve(result);
    };
    const giveUp = () => {
      onLate?.();
      finish(undefined);
    };
    const pending = { firstTick: ticks, giveUp };
    pendingCalls.add(pending);
    Promise.resolve()
      .then(call)
      .then(finish, () => finish(undefined));
  });
}
