// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file tells the model the reading, such as "[context used: 40%]", where no hook can.
//
// With a footer, a Stop leaves the reading to the hook of the next prompt. But no hook runs when a
// queued prompt or a `!` command begins the next turn, so the bridge owes the reading until then.

import { getToldSession, readStateIfFooterIsWanted, setToldSession } from "./contract.js";
import { inTime } from "./deadline.js";
import { askForFigures } from "./figures.js";

let owedReading = "none"; // This is "after turn" while a turn runs, and "due" once that has ended.
let awaitsReplyToReading = false; // The bridge has added a reading, and no reply has come since.

export function oweReadingAfterTurn() {
  owedReading = "after turn";
}

export function makeOwedReadingDue() {
  if (owedReading === "after turn") owedReading = "due";
}

export function cancelOwedReading() {
  owedReading = "none";
}

export async function tellReadingIfDue($) {
  if (owedReading !== "due") return;
  owedReading = "none";
  await inTime(() => tellReading($));
}

// Add the reading to the conversation, and let the hooks and any second copy know of that.
async function tellReading($) {
  const percent = await ownPercent($);
  if (percent === undefined) return;
  const session = await $.session.id();
  const isToldByOtherCopy = (await getToldSession($)) === session;
  if (isToldByOtherCopy) return;
  awaitsReplyToReading = true;
  await setToldSession($, session);
  // The hooks have the same text, in meter/measurement.py.
  const content = [{ type: "text", text: `[context used: ${percent}%]` }];
  await $.session.append({ message: { type: "user", content } });
}

// Let the hooks know that a reading which the bridge has added is no longer the latest news.
export async function noteModelHasReplied($) {
  if (!awaitsReplyToReading) return;
  awaitsReplyToReading = false;
  await inTime(() => setToldSession($, undefined));
}

// Work out the percentage for a reply that no hook has measured. Return nothing if there is no
// reply, or if the hooks want no footer.
export async function ownPercent($) {
  const state = await readStateIfFooterIsWanted($);
  if (!state) return undefined;
  const figures = await askForFigures($, {});
  if (!figures.hasReply || !figures.tokens) return undefined;
  // The hooks round in the same way, in meter/measurement.py.
  const percent = Math.round((figures.tokens / windowToDivideBy(figures, state)) * 100);
  return Math.min(percent, 100);
}

function windowToDivideBy(figures, state) {
  if (state.configuredWindow) return state.configuredWindow;
  // Until a model has replied, Claude Code gives its whole size, although a limit will apply.
  // The hooks look for the same word, in meter/host_window.py.
  const mayShrink = figures.source === "model-default";
  if (mayShrink && state.footerWindow) return Math.min(figures.window, state.footerWindow);
  return figures.window;
}
