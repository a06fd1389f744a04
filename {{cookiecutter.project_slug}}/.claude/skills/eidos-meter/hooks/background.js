// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file starts a turn again that the move to the background has halted.
//
// A session that is moved there goes on by itself only if the user's side spoke last. What a Stop
// hook has sent as context, such as a loop's next round, does not count as that. The hooks then
// leave a prompt in the state, for the bridge to send.

import { getWoken, readState, setWoken } from "./contract.js";

const MOST_TRIES = 20;
const RETRY_MS = 500;

// Send the hooks' prompt, if this session is in the background and has not gone on by itself.
export async function wakeUpInBackground($, hasMadeRequest) {
  const isInBackground = await $.env.get("CLAUDE_JOB_DIR");
  if (!isInBackground) return;
  const { wakeUpPrompt } = await waitForStartHook($);
  if (!wakeUpPrompt || hasMadeRequest()) return;
  const messages = await $.session.messages();
  if (messages.at(-1)?.role !== "assistant") return;
  const isWokenByOtherCopy = await getWoken($);
  if (isWokenByOtherCopy) return;
  await setWoken($);
  await $.prompt.submit({ text: wakeUpPrompt });
}

// Return the state once the SessionStart hook has written it, or as it is after the last try.
async function waitForStartHook($) {
  let state = {};
  for (let tries = 0; tries < MOST_TRIES && !state.hasStarted; tries += 1) {
    await $.clock.sleep(RETRY_MS);
    state = await readState($);
  }
  return state;
}
