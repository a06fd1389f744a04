// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file leaves the hooks a note of each /rewind.
//
// A rewind runs no hook, and shows in the transcript only with the next prompt. The bridge knows
// one by a fall in the session's number of turns. The note is written at once, so it outlives even
// a killed process.

import { readState, writeRewindNote } from "./contract.js";

let lastLook = {}; // The last call of `noteRewind` saw this { session, turns, time }.

// Write a note of where the conversation now ends, if it has shrunk since the last look.
// The newest `turnsToIgnore` turns, of one message each, are taken as not being there.
export async function noteRewind($, turnsToIgnore = 0) {
  const time = new Date().toISOString();
  const [session, allTurns] = await Promise.all([$.session.id(), $.session.turns()]);
  const turns = allTurns - turnsToIgnore;
  const before = lastLook;
  lastLook = { session, turns, time };
  if (session !== before.session || turns >= before.turns) return;

  const usage = await $.session.usage();
  // Early versions take no range, and their messages have no uuid.
  const messages = await $.session.messages({ last: 2 }).catch(() => $.session.messages());
  const lastKept = messages.at(-1 - turnsToIgnore);
  // A conversation also shrinks when it is cleared or left. The hooks have heard of that by now.
  const state = await readState($);
  if (!state.exists || state.isOver) return;
  const isOtherSessionNow = session !== (await $.session.id());
  if (isOtherSessionNow) return;
  const note = { time: before.time, tokens: usage.context.tokens, last: lastKept?.uuid };
  await writeRewindNote($, session, note);
}
