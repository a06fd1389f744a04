// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file has the bridge's side of all that passes between it and the Python hooks. Their side
// is .claude/hooks/eidos_hooks/claude/bridge.py, which explains each variable and each key. No
// other module of the bridge names any of them.
//
// Claude Code loads a module only if it spells out a variable's name at each use, so each variable
// has functions here and no constant. Setting a variable to `undefined` removes it.

import { readInStore, readStateFile, writeInStore } from "./store.js";

// From the bridge to the hooks, in environment variables

export function setEventFigures($, figures) {
  return $.env.set("CLAUDE_EIDOS_FIGURES", encodeFigures(figures));
}

export function setReplyFigures($, figures) {
  return $.env.set("CLAUDE_EIDOS_REPLY", encodeFigures(figures));
}

function encodeFigures(figures) {
  if (!figures) return undefined;
  return JSON.stringify({
    session: figures.session,
    event: figures.event,
    call: figures.call,
    ending: figures.ending,
    tokens: figures.tokens,
    estimate: figures.estimate,
    has_reply: figures.hasReply,
    model: figures.model,
    window: figures.window,
    source: figures.source,
    compacts: figures.compacts,
    compacts_at: figures.compactsAt,
  });
}

// Return a reply's last letters and digits, which no trimming or joining of its blocks changes.
export function endingOf(text) {
  return text.replace(/[^A-Za-z0-9]/g, "").slice(-20);
}

export function getToldSession($) {
  return $.env.get("CLAUDE_EIDOS_TOLD");
}

export function setToldSession($, session) {
  return $.env.set("CLAUDE_EIDOS_TOLD", session);
}

export function getOfferToClear($) {
  return $.env.get("CLAUDE_EIDOS_FRESH");
}

export function setOfferToClear($, offer) {
  return $.env.set("CLAUDE_EIDOS_FRESH", offer);
}

export function setTypedPieces($, typed) {
  const value = typed && JSON.stringify({ session: typed.session, pieces: typed.pieces });
  return $.env.set("CLAUDE_EIDOS_TYPED", value);
}

export function setSender($, session, plugin) {
  return $.env.set("CLAUDE_EIDOS_SENDER", session && `${session} ${plugin}`);
}

export function getWoken($) {
  return $.env.get("CLAUDE_EIDOS_WOKEN");
}

export function setWoken($) {
  return $.env.set("CLAUDE_EIDOS_WOKEN", "1");
}

export const WAY = {
  quick: "quick",
  declined: "declined",
  unanswered: "unanswered",
  failed: "failed",
};

// Return the way in which this session is being compacted. A nested `claude` inherits its parent's.
export async function getWayOfCompaction($) {
  const [session, way] = (await $.env.get("CLAUDE_EIDOS_COMPACTION"))?.split(" ") ?? [];
  return session === (await $.session.id()) ? way : undefined;
}

export async function setWayOfCompaction($, way) {
  return $.env.set("CLAUDE_EIDOS_COMPACTION", way && `${await $.session.id()} ${way}`);
}

// From the bridge to the hooks and back, through a process

const ANSWER_MS = 20_000;

// Offer the hooks a quick compaction, and return their answer, which has no handover if they
// decline. The promise is rejected if they cannot be run, or give no answer in time.
export async function askForHandover($, compactionCommand, compaction, isInteractive) {
  const results = compaction.messages.flatMap((message) => message.toolResults ?? []);
  const offer = {
    session_id: await $.session.id(),
    cwd: await $.session.cwd(),
    made_at: Date.now(),
    version: (await $.session.version()).version,
    is_interactive: isInteractive,
    trigger: compaction.trigger,
    instructions: compaction.instructions,
    last_call: results.at(-1)?.tool_use_id,
    hooks: (await $.settings.read()).hooks,
  };
  const { argv, env } = compactionCommand;
  const options = { env, stdin: JSON.stringify(offer), timeoutMs: ANSWER_MS };
  const { stdout } = await $.process.run(argv, options);
  return JSON.parse(stdout);
}

// From the bridge to the hooks, in a file

export function writeRewindNote($, session, { time, tokens, last }) {
  return writeInStore($, session, `rewinds/${session}.json`, JSON.stringify({ time, tokens, last }));
}

// From the hooks to the bridge, in a file

// Return what the hook of /eidos-fresh has left, or throw if it has left nothing. The file is
// emptied, since a handover holds output that no record may keep.
export async function takeFreshStart($) {
  const session = await $.session.id();
  const path = `sessions/${session}.fresh.parts`;
  const left = await readInStore($, session, path);
  await writeInStore($, session, path, "");
  return {
    handover: left.handover,
    news: left.news,
    tasks: left.tasks,
    tasksNote: left.tasks_note,
    promptWithoutWords: left.prompt_without_words,
  };
}

// From the hooks to the bridge, in the session's state

// Return what the hooks have decided. They leave a key out while it has its default.
export async function readState($) {
  const stored = await readStateFile($);
  return {
    exists: Boolean(stored.session),
    hasStarted: Boolean(stored.session?.starts),
    isOver: Boolean(stored.session?.is_over),
    footerText: stored.session?.footer,
    footerNeedsPath: stored.session?.footer_needs,
    footerWindow: stored.session?.footer_window,
    configuredWindow: stored.session?.set_window,
    compactionCommand: stored.session?.offer_command,
    acceptedClearOffer: stored.turn?.accepted_offer,
    wakeUpPrompt: stored.turn?.wake_up,
  };
}

// Return the state if the hooks want a footer, and nothing otherwise. Once the project's eidos/
// folder is gone no hook runs, so a footer that the state still asks for would never be renewed.
export async function readStateIfFooterIsWanted($) {
  const state = await readState($);
  const isWanted = state.footerNeedsPath && (await $.fs.exists(state.footerNeedsPath));
  return isWanted ? state : undefined;
}
