// Managed by cookiecutter-eidos: an update replaces this folder.
//
// The bridge does for the Python hooks what only JavaScript inside Claude Code can do. The hooks
// make the decisions, and they also work without the bridge.
//
// This file follows Claude Code's events, and calls on the other modules:
//   contract.js    All that passes between the bridge and the hooks. Read it first.
//   figures.js     Asks for the figures behind /context, and passes them on to the hooks.
//   footer.js      Shows the percentage in the footer.
//   reading.js     Tells the model the percentage in a turn that no hook begins.
//   rewinds.js     Leaves a note of each /rewind, which runs no hook.
//   fresh.js       Clears and resumes for /eidos-fresh.
//   tasks.js       Creates the open tasks again after that.
//   prompts.js     Tells the hooks who has sent a prompt, and which ones were typed.
//   background.js  Starts a turn again that the move to the background has halted.
//   compaction.js  Carries out a quick compaction.
//   echo.js        Takes our hook's command out of what /compact prints.
//   store.js       Finds the folder in which the hooks keep the session's state.
//   deadline.js    Gives up on a call that Claude Code does not answer.
//
// `$` is Claude Code's interface for plugins. Each handler lets its event go on by calling `next`,
// and the event's Python hooks run inside that call. The bridge uses only events that version
// 2.1.300 has.
//
// Under an organisation's managed settings, a plugin that a person or a project has added does not
// get `session.compact` or any `classic.*` event. The bridge then makes no quick compaction. It
// still gets its other events.
//
// A project's copy and a personal copy of the bridge can be loaded together. They share the
// environment variables, and use them to avoid doing a thing twice.

import { wakeUpInBackground } from "./background.js";
import { noteKindOfSession, onCompaction, onCompactionRow, onStartHooks } from "./compaction.js";
import { setEventFigures } from "./contract.js";
import { inTime, tick, TICK_MS } from "./deadline.js";
import { onCompactOutput } from "./echo.js";
import {
  figuresInTime,
  forgetBreakdown,
  forgetLastReply,
  lastReplyCalledTool,
  syncReplyVariable,
  passOnNewReply,
  withdrawReplyFigures,
} from "./figures.js";
import {
  addToFooter,
  describeMeasured,
  hasFooter,
  hideFooter,
  hideFooterIfOutdated,
  refreshFooter,
  showOwnPercent,
  stopWatchingFooter,
  watchFooter,
} from "./footer.js";
import { isClearOfferAccepted, offerToClear, startAfresh } from "./fresh.js";
import { forgetTyped, noteTyped, runHooksWithSender } from "./prompts.js";
import {
  cancelOwedReading,
  makeOwedReadingDue,
  noteModelHasReplied,
  oweReadingAfterTurn,
  tellReadingIfDue,
} from "./reading.js";
import { noteRewind } from "./rewinds.js";

const REFILL_MS = 50; // Claude Code has put a refused prompt back into the box by this time.
const HOOK_OF_COMMAND = { compact: "PreCompact", clear: "SessionEnd" };

let requestCount = 0; // The main conversation has made this many requests to the model.

export function register(on) {
  on("session.start", onStart);
  on("prompt.submit", onPrompt);
  on("turn.step", onRequest);
  on("turn.complete", onTurnEnd);
  on("command.run", { command: "compact" }, onCommandWithHook);
  on("command.run", { command: "clear" }, onCommandWithHook);
  on("command.run", { command: "autocompact" }, onChangeOfWindow);
  on("session.append", { door: "prompt" }, onNewMessage);
  on("session.append", { door: "command" }, onNewMessage);
  on("session.compact", onCompaction);
  on("classic.SessionStart", onStartHooks);
  on("session.append", { door: "compaction" }, onCompactionRow);
  on("session.append", { door: "compaction" }, onCompactOutput);
  on("ui.render", { component: "SessionMode" }, onFooter);
}

// Start the bridge's one timer, and see whether the session has to be woken up.
function onStart($, event, next) {
  const ignoreError = () => {};
  const hasMadeRequest = () => requestCount > 0;
  noteKindOfSession(event);
  $.clock.every(TICK_MS, () => {
    tick();
    if (event.isInteractive) pollForChanges($).catch(ignoreError);
  });
  $.clock.after(0, () => wakeUpInBackground($, hasMadeRequest).catch(ignoreError));
  return next(event);
}

// Look for /rewind, /resume and a change of model, since 2.1.300 has no event for any of them.
async function pollForChanges($) {
  await noteRewind($);
  await hideFooterIfOutdated($);
}

// Give a prompt's hooks the figures, and afterwards do what they have decided.
async function onPrompt($, event, next) {
  const isQueuedBehindTurn = event.turnId !== undefined;
  if (!isQueuedBehindTurn) cancelOwedReading(); // The prompt's hook gives the reading.
  const isFresh = /(^|:)eidos-fresh$/.test(event.command?.name);
  if (isFresh) await inTime(() => offerToClear($));

  const runHooks = () => runHooksWithSender($, event, () => next(event));
  const result = await runHooksWithFigures($, "UserPromptSubmit", runHooks);
  await inTime(() => noteTyped($, event, result));

  const wasRefused = result.drop !== undefined;
  if (wasRefused && event.text.startsWith("/eidos")) {
    $.clock.after(REFILL_MS, () => inTime(() => takeOutOfPromptBox($, event.text)));
  }
  if (isFresh && (await isClearOfferAccepted($))) {
    const requestCountAtSave = requestCount;
    const hasMadeRequestSince = () => requestCount !== requestCountAtSave;
    // Claude Code refuses to run a command from inside this handler.
    $.clock.after(0, () => startAfresh($, event.command, hasMadeRequestSince));
  }
  return result;
}

// Empty the prompt box if it holds this command. Once a plugin watches prompts, Claude Code puts a
// command that a hook has refused back into the box. But for one of ours, such as /eidos-pause,
// the refusal is its answer.
async function takeOutOfPromptBox($, command) {
  const box = await $.prompt.read();
  // The box shortens a paste, so only the first words can be compared.
  const firstWord = (text) => text.trim().split(/\s/)[0];
  if (firstWord(box.text) === firstWord(command)) await $.prompt.fill({ text: "" });
}

// Give the hooks of /compact and /clear the figures.
function onCommandWithHook($, event, next) {
  if (event.command === "compact") forgetTyped();
  cancelOwedReading();
  return runHooksWithFigures($, HOOK_OF_COMMAND[event.command], () => next(event));
}

// Run the hooks of one event with fresh figures in their environment, and with any rewind noted.
async function runHooksWithFigures($, hookEvent, runHooks) {
  forgetBreakdown();
  // /compact counts as a turn from the moment that it is typed.
  const turnsToIgnore = hookEvent === "PreCompact" ? 1 : 0;
  const [figures] = await Promise.all([
    figuresInTime($, { event: hookEvent }),
    inTime(() => noteRewind($, turnsToIgnore)),
  ]);
  await inTime(() => setEventFigures($, figures));
  try {
    return await runHooks();
  } finally {
    await inTime(() => setEventFigures($, undefined));
    await refreshFooter($);
  }
}

// Add the owed reading when a queued prompt or a `!` command begins a turn, as no hook runs then.
// This is the last moment at which a message still reaches that turn's first request.
async function onNewMessage($, event, next) {
  const isShellCommand = event.message.content?.[0]?.text?.startsWith("<bash-input>");
  const beginsTurn = event.door === "prompt" || isShellCommand;
  if (beginsTurn && !event.agentId) await tellReadingIfDue($);
  return next(event);
}

// Follow one request to the model, and pass its reply's figures on to the hook that comes next.
// That hook is PostToolBatch if the reply calls a tool, and Stop otherwise.
async function* onRequest($, event, next) {
  if (event.agentId) return yield* next(event);
  requestCount += 1;
  stopWatchingFooter();
  if (hasFooter()) oweReadingAfterTurn();
  // The request waits for neither of these two.
  forgetLastReply($);
  refreshFooter($);

  const response = next(event);
  let firstCallId;
  for await (const chunk of response) {
    if (chunk.kind === "tool") firstCallId ??= chunk.id;
    yield chunk;
  }
  const result = await response.result;

  if (result.usage) await noteModelHasReplied($);
  if (!firstCallId) makeOwedReadingDue();
  await passOnNewReply($, { firstCallId, model: event.model, text: result.answer });
  return result;
}

// Bring the footer up to date once a turn is over, and withdraw its last reply's figures.
async function onTurnEnd($, event, next) {
  if (event.agentId) return next(event);
  makeOwedReadingDue(); // Escape or an error can end a turn without a last reply.
  const requestCountAtEnd = requestCount;
  const hasEndedWithoutStop = lastReplyCalledTool();
  await withdrawReplyFigures($);
  if (hasEndedWithoutStop) {
    await showOwnPercent($);
  } else {
    await refreshFooter($);
  }
  const measured = await inTime(() => describeMeasured($));
  // A queued prompt begins its turn without waiting for this handler.
  const hasNextTurnBegun = requestCount !== requestCountAtEnd;
  if (!hasNextTurnBegun) watchFooter(measured);
  await inTime(() => noteRewind($));
  return next(event);
}

// Drop what was measured with the old window. /autocompact can be typed while a tool runs, so the
// last reply's hook may be yet to come, and gets new figures.
async function onChangeOfWindow($, event, next) {
  const result = await next(event);
  forgetBreakdown();
  hideFooter($);
  await syncReplyVariable($);
  return result;
}

// Add our text to the footer each time that Claude Code draws it.
function onFooter(_$, event, next) {
  return next(addToFooter(event));
}
