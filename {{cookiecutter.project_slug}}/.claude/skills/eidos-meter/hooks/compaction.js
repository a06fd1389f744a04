// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file carries out a quick compaction, if the hooks want one.
//
// Claude Code's own compaction runs whole, so that it keeps the plan, the skills and all else that
// it usually does. But its summariser is shown only a stub of the conversation, and the model gets
// the hooks' handover in place of the summary.
//
// A "row" is one message as Claude Code writes it into the transcript. "The summary's row" is the
// message that holds the summary, with which the compacted conversation begins.
//
// The handover is in hand before anything is cut, and has two carriers. It goes with what the
// SessionStart hooks say, or if that has failed, in the summary's row. So the model gets it once,
// whichever of the two breaks.

import {
  askForHandover,
  getWayOfCompaction,
  readState,
  setWayOfCompaction,
  WAY,
} from "./contract.js";

let isInteractive = false;
// This is the newest quick compaction, as { answer, isRunning, isHandedOver }, until the summary's
// row is written. That happens after the compaction itself has returned.
let quick;

export function noteKindOfSession(event) {
  isInteractive = event.isInteractive;
}

// Compact the main conversation in the way that the hooks choose. They read that way from a
// variable, by which a second copy of the bridge also knows that this one is at work.
export async function onCompaction($, event, next) {
  const isAheadOfTime = event.trigger === "precompute"; // Nothing is replaced yet.
  if (event.agentId || isAheadOfTime) return next(event);
  const { compactionCommand } = await readState($); // There is none while the setting is off.
  const isTakenByOtherCopy = await getWayOfCompaction($);
  if (!compactionCommand || isTakenByOtherCopy) return next(event);

  quick = undefined;
  try {
    const asking = askForHandover($, compactionCommand, event, isInteractive);
    const answer = await asking.catch(() => undefined);
    if (!answer?.handover) {
      await setWayOfCompaction($, answer ? WAY.declined : WAY.unanswered);
      return await next(event);
    }
    const result = await compactQuickly($, event, next, answer);
    if (result) return result;
    await setWayOfCompaction($, WAY.failed);
    return await next(event);
  } finally {
    await setWayOfCompaction($, undefined);
  }
}

// Compact a stub of the conversation. Return nothing if a normal compaction has to follow.
async function compactQuickly($, event, next, answer) {
  const messages = stubOf(event.messages, answer.filler);
  await setWayOfCompaction($, WAY.quick);
  const attempt = { answer, isRunning: true, isHandedOver: false };
  quick = attempt;
  let result;
  try {
    result = await next({ ...event, messages, instructions: answer.instructions });
  } catch (error) {
    quick = undefined;
    if (next.signal.aborted) throw error; // The user has pressed Escape.
    return undefined;
  } finally {
    attempt.isRunning = false;
  }
  // Another plugin that answers in Claude Code's place has seen only the stub.
  const isFromClaudeCode = next.trace.at(-1)?.plugin === "engine";
  const isBlocked = result.skip !== undefined;
  if (isBlocked || !isFromClaudeCode) quick = undefined;
  // A result that is changed in any way would make early versions resume the old conversation.
  return isFromClaudeCode ? result : undefined;
}

// Return the few messages that Claude Code needs in order to compact as usual.
//
// It keeps the last round, which is the last reply and what follows, and fails without a round
// before that. It tells from the results of ToolSearch which tools are to stay loaded.
function stubOf(allMessages, filler) {
  // A message with nothing to show holds the model's thinking, which is signed for its own place.
  const isThinking = (message) => isReply(message) && !message.text && !message.toolUses.length;
  const messages = allMessages.filter((message) => !isThinking(message));
  let start = Math.max(messages.findLastIndex(isReply), 0);
  while (start > 0 && isReply(messages[start - 1])) start -= 1; // Each block is a message.
  const fillerFrom = (role) => ({ role, text: filler, toolUses: [] });
  return [
    fillerFrom("user"),
    ...toolSearchesIn(messages.slice(0, start)),
    fillerFrom("assistant"),
    fillerFrom("user"),
    ...messages.slice(start),
  ];
}

function isReply(message) {
  return message.role === "assistant";
}

// Return the messages that call ToolSearch, and those with its results.
function toolSearchesIn(messages) {
  const calls = messages.flatMap((message) => message.toolUses);
  const searches = calls.filter((call) => call.tool === "ToolSearch");
  const ids = new Set(searches.map((call) => call.tool_use_id));
  const isOfSearch = (block) => ids.has(block.tool_use_id);
  return messages.filter(
    (message) => message.toolUses.some(isOfSearch) || message.toolResults?.some(isOfSearch),
  );
}

// Add the handover to what the SessionStart hooks tell the model. Unlike theirs, a plugin's text
// has no limit on its length.
export async function onStartHooks(_$, event, next) {
  if (event.agent_id) return next(event);
  if (!quick?.isRunning) quick = undefined; // No later summary may be taken for the stub's.
  const result = await next(event);
  if (!quick) return result;
  const additionalContext = [...(result.additionalContext ?? []), quick.answer.handover];
  quick.isHandedOver = true;
  return { ...result, additionalContext };
}

// Replace what the summariser wrote about the stub. Of the rows that a compaction adds, the summary
// is the first that has the type "user".
export function onCompactionRow(_$, event, next) {
  const isSummary = event.message.type === "user" && !event.agentId;
  if (!quick || !isSummary) return next(event);
  const { answer, isHandedOver } = quick;
  quick = undefined;
  const paragraphs = [answer.opening, ...(isHandedOver ? [] : [answer.handover]), answer.closing];
  const content = [{ type: "text", text: paragraphs.join("\n\n") }];
  return next({ ...event, message: { ...event.message, content } });
}
