// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file does the bridge's part of /eidos-fresh, which is to run /clear and to begin a turn.
//
// Before the command's hooks run, the bridge offers to clear. They accept by copying the offer
// into the session's state, and only once the work is saved. So nothing unsaved is ever cleared.
//
// The handover goes in as a note, and the user's words as a prompt of their own. Running
// /eidos-resume would be simpler. But a turn that a plugin's command begins is not listed in
// /rewind, and Escape takes such a command back together with its handover.

import {
  getOfferToClear,
  readState,
  setOfferToClear,
  setTypedPieces,
  takeFreshStart,
} from "./contract.js";
import { passOnTyped } from "./prompts.js";
import { restoreTasks } from "./tasks.js";

const MOST_TRIES = 100;
const RETRY_MS = 50;

// Make an offer. The time in it keeps an earlier offer's acceptance from counting for this one.
export async function offerToClear($) {
  const session = await $.session.id();
  const time = await $.clock.now();
  await setOfferToClear($, `${session} ${time}`);
  await passOnTyped($);
}

// Tell whether the hooks have accepted, and withdraw the offer, so that no second copy acts on it.
export async function isClearOfferAccepted($) {
  const offer = await getOfferToClear($);
  await setOfferToClear($, undefined);
  await setTypedPieces($, undefined);
  if (!offer) return false;
  const state = await readState($);
  return state.acceptedClearOffer === offer;
}

// Clear the conversation, hand the work over, and send the words that were typed after the command.
// If anything stops that, such as Escape, the words end up in the prompt box.
export async function startAfresh($, freshCommand, hasMadeRequestSince) {
  const words = freshCommand.args.trim();
  const freshStart = await takeFreshStart($).catch(() => undefined);
  try {
    await clear($, MOST_TRIES);
  } catch {
    return giveBack($, `/${freshCommand.name} ${words}`);
  }
  // A prompt that was queued has its turn before the /clear, and the handover lacks that turn.
  const isUpToDate = freshStart && !hasMadeRequestSince();
  if (isUpToDate && (await handOver($, freshStart))) {
    await send($, words, freshStart.promptWithoutWords);
  } else {
    await runResume($, freshCommand, words);
  }
}

// Add the handover and the tasks to the new session, and tell whether the handover is in.
async function handOver($, freshStart) {
  if (!(await addNote($, freshStart.handover))) return false;
  for (const line of freshStart.news) $.ui.log(line);
  const hasRestoredTasks = freshStart.tasks.length > 0 && (await restoreTasks($, freshStart.tasks));
  if (hasRestoredTasks) await addNote($, freshStart.tasksNote);
  return true;
}

// Add a text for the model to the conversation, and tell whether that was allowed.
function addNote($, text) {
  const message = { type: "user", content: [{ type: "text", text }] };
  return $.session.append({ message }).then((result) => !result?.deny, () => false);
}

// Begin the turn. Claude Code lets no plugin send words that begin with a slash.
async function send($, words, promptWithoutWords) {
  const submission = $.prompt.submit({ text: words || promptWithoutWords, asUser: true });
  const hasEntered = await submission.then((result) => result.drop === undefined, () => false);
  if (words && !hasEntered) await giveBack($, words);
}

// Run /eidos-resume, whose hooks make a handover of their own.
async function runResume($, freshCommand, words) {
  const command = freshCommand.name.replace(/fresh$/, "resume"); // This keeps a plugin's prefix.
  const args = words ? `-- ${words}` : "";
  await $.command.run({ command, args }).catch(() => giveBack($, `/${command} ${args}`));
}

// Put a text into the prompt box, before anything that the user has typed there meanwhile.
async function giveBack($, text) {
  const box = await $.prompt.read();
  if (!box.text.includes(text)) await $.prompt.fill({ text: `${text} ${box.text}`.trim() });
  $.ui.log("Your words were not sent. They are in the prompt box, and Enter sends them.");
}

// Run /clear, which Claude Code refuses for as long as another plugin is busy with the prompt.
async function clear($, triesLeft) {
  try {
    await $.command.run({ command: "clear" });
  } catch (error) {
    if (triesLeft === 1) throw error;
    await $.clock.sleep(RETRY_MS);
    await clear($, triesLeft - 1);
  }
}
