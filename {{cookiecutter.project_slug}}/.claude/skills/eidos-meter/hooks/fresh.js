// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file does the bridge's part of /eidos-fresh, which is to run /clear and /eidos-resume.
//
// Before the command's hooks run, the bridge offers to clear. They accept by copying the offer
// into the session's state, and only once the work is saved. So nothing unsaved is ever cleared.

import { getOfferToClear, readState, setOfferToClear } from "./contract.js";

const MOST_TRIES = 100;
const RETRY_MS = 50;

// Make an offer. The time in it keeps an earlier offer's acceptance from counting for this one.
export async function offerToClear($) {
  const session = await $.session.id();
  const time = await $.clock.now();
  await setOfferToClear($, `${session} ${time}`);
}

// Tell whether the hooks have accepted, and withdraw the offer, so that no second copy acts on it.
export async function isOfferAccepted($) {
  const offer = await getOfferToClear($);
  await setOfferToClear($, undefined);
  if (!offer) return false;
  const state = await readState($);
  return state.acceptedOffer === offer;
}

// Clear the conversation and resume it, with the words that were typed after /eidos-fresh.
export async function startAfresh($, freshCommand) {
  await clear($, MOST_TRIES);
  const command = freshCommand.name.replace(/fresh$/, "resume"); // This keeps a plugin's prefix.
  const prompt = freshCommand.args.trim();
  await $.command.run({ command, args: prompt ? `-- ${prompt}` : "" });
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
