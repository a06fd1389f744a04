// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file asks Claude Code for the figures behind /context, and passes those of each reply on.
//
// Figures are taken for an "occasion", which says what hook may use them:
//   { event }                                is for a prompt, /compact or /clear.
//   { event: "PostToolBatch", call, model }  is for a reply whose first tool call has that id.
//   { event: "Stop", ending }                is for a reply that ends its turn with those letters.
//
// The tokens in use cost nothing to ask for. The window is part of the "breakdown", which takes
// 10 to 40 ms, so tool calls in a row share one breakdown. It calls the window `rawMaxTokens`.

import { endingOf, setReplyFigures } from "./contract.js";
import { inTime } from "./deadline.js";

let lastReply; // This is the newest reply's occasion, until the next request or the turn's end.
let sharedBreakdown; // Tool calls in a row share this { breakdown, model, settings, tokens }.
let overdueAnswers = 0; // Claude Code is not asked again while it still owes an answer.

// The figures of a reply

// Pass on the figures of a reply that has just come.
export async function passOnNewReply($, { firstCallId, model, text }) {
  lastReply = firstCallId
    ? { event: "PostToolBatch", call: firstCallId, model }
    : { event: "Stop", ending: endingOf(text) };
  // A tool call that follows another need not wait. Its hook nearly always starts after the figures
  // are set, and can otherwise take the window from those of the call before.
  const followsToolCall = firstCallId && sharedBreakdown?.model === model;
  const passing = syncReplyVariable($);
  if (!followsToolCall) await passing;
}

// Set the variable to fresh figures for the last reply, or remove it if there is no such reply.
export async function syncReplyVariable($) {
  const reply = lastReply;
  const figures = reply && (await figuresInTime($, reply));
  const isStillLast = reply === lastReply;
  if (isStillLast) await inTime(() => setReplyFigures($, figures));
}

export function lastReplyCalledTool() {
  return Boolean(lastReply?.call);
}

// Forget the last reply as the next request begins. A Stop's figures are withdrawn, since the next
// reply may have the same ending. A tool call's stay, so that the next hook can take their window.
export function forgetLastReply($) {
  if (lastReply?.event === "Stop") withdrawReplyFigures($);
  lastReply = undefined;
}

export function withdrawReplyFigures($) {
  lastReply = undefined;
  return syncReplyVariable($);
}

// Asking Claude Code

// Return the figures for an occasion, or nothing if Claude Code fails or takes too long.
export function figuresInTime($, occasion) {
  if (overdueAnswers) return undefined;
  const answer = askForFigures($, occasion);
  const onLate = () => {
    const onSettled = () => (overdueAnswers -= 1);
    overdueAnswers += 1;
    answer.then(onSettled, onSettled);
  };
  return inTime(() => answer, onLate);
}

// Return the figures for an occasion, however long that takes.
export async function askForFigures($, occasion) {
  const earlier = occasion.call ? sharedBreakdown : undefined;
  forgetBreakdown(); // If a call below fails, the next occasion starts anew.
  const [session, usage] = await Promise.all([$.session.id(), $.session.usage()]);
  const { tokens } = usage.context;
  const breakdown = occasion.call
    ? await breakdownForToolCall($, occasion.model, tokens, earlier)
    : await askForBreakdown($);
  return {
    ...occasion,
    session,
    tokens,
    estimate: breakdown.totalTokens,
    hasReply: breakdown.apiUsage !== null,
    model: breakdown.model,
    window: breakdown.rawMaxTokens, // This is what /context divides by.
    source: breakdown.autocompactSource,
    compacts: breakdown.isAutoCompactEnabled,
    compactsAt: breakdown.autoCompactThreshold,
  };
}

export function forgetBreakdown() {
  sharedBreakdown = undefined;
}

// Return the earlier call's breakdown if it still holds, or else a new one, and share the result.
// A breakdown holds while the model and the settings stay the same, and the tokens do not fall.
// The settings are compared only each time that the use has grown by 1% of the window.
async function breakdownForToolCall($, model, tokens, earlier) {
  const isInRow = earlier && earlier.model === model && earlier.tokens <= tokens;
  const hasGrownLittle = isInRow && tokens - earlier.tokens < earlier.breakdown.rawMaxTokens / 100;
  if (hasGrownLittle) {
    sharedBreakdown = earlier;
    return earlier.breakdown;
  }
  const settings = JSON.stringify(await $.settings.read());
  const stillHolds = isInRow && earlier.settings === settings;
  const breakdown = stillHolds ? earlier.breakdown : await askForBreakdown($);
  sharedBreakdown = { breakdown, model, settings, tokens };
  return breakdown;
}

async function askForBreakdown($) {
  const usage = await $.session.usage({ breakdown: "summary" });
  return usage.context.breakdown;
}
