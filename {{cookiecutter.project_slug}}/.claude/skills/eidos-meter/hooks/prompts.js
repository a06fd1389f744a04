// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file tells the hooks two things about prompts that they cannot see for themselves.
//
// A prompt that a plugin sends looks typed to a hook, so the hook is told the plugin's name. And a
// prompt that is typed while the disk is full never reaches the transcript. So a piece of each is
// remembered here, and /eidos-fresh looks for those in the transcript before it clears.

import { setSender, setTypedPieces } from "./contract.js";
import { inTime } from "./deadline.js";

const MOST_PIECES = 300;
const PIECE_LENGTH = 40;

let typed = { session: undefined, pieces: [] };

// Run a prompt's hooks, with the name of the plugin that has sent it in their environment.
export async function runHooksWithSender($, event, runHooks) {
  if (event.origin?.kind !== "plugin") return runHooks();
  await inTime(async () => setSender($, await $.session.id(), event.origin.name));
  try {
    return await runHooks();
  } finally {
    await inTime(() => setSender($, undefined));
  }
}

// Remember the end of a prompt that has entered the conversation, if the user has typed it.
export async function noteTyped($, event, result) {
  const isTyped = event.origin?.kind === "composer";
  // The transcript has a command in another form.
  if (!isTyped || event.command || result.drop !== undefined) return;
  const session = await $.session.id();
  if (session !== typed.session) typed = { session, pieces: [] };
  // Only within one line is a text sure to be the same there, as a paste gets tags around it.
  const lastLine = result.text.trim().split(/[\r\n]/).at(-1);
  const piece = Array.from(lastLine).slice(-PIECE_LENGTH).join("");
  typed.pieces = [...typed.pieces, piece].slice(-MOST_PIECES);
}

// Forget the prompts, as a compaction is about to put their summary into the transcript.
export function forgetTyped() {
  typed.pieces = [];
}

export function passOnTyped($) {
  return setTypedPieces($, typed);
}
