// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This module does for the hooks what only JavaScript inside Claude Code can do:
// - It passes on the figures behind /context, in variables, and shows the footer.
// - It gives the reading for a turn that no hook begins.
// - It leaves a note of each /rewind, which fires no hook.
// - It clears and resumes for /eidos-fresh, and starts a backgrounded loop again.
// The hooks decide, and say so in the session's state. .claude/hooks/eidos_hooks/meter/bridge.py
// is their side, and they also work without this module.
//
// It uses only events that an organisation leaves to a person's plugins, and that 2.1.300 has.

const PATIENCE_MS = 500;
const REFILL_MS = 50;
const TICK_MS = 200;
const TICKS_FOR_FOOTER = 3;
const CLEAR_TRIES = 100;
const WAKE_UP_TRIES = 20;
// The commands that run a hook of ours, and that hook's event.
const HOOK_OF_COMMAND = { compact: "PreCompact", clear: "SessionEnd" };

const waiting = new Set(); // For an answer of Claude Code's.
let ticks = 0;
let overdueAnswers = 0; // While Claude Code owes one, it is not asked for more figures.
let lastReply; // What names the newest reply to a hook, until its turn goes on or ends.
let lastToolStep; // What was found after the previous reply, if that called tools.
let requests = 0;
let hasFooter = false; // A headless run has none.
let footer = "";
let footerIsOf; // Between turns: the tokens and the model that it was measured with.
let owedReading = "none"; // "later" while a turn runs, and "now" until the next one has it.
let hasTold = false; // It has added a reading, and no reply has come since.
let lastSeen = {}; // The session and its number of turns, at a time.
let store; // The folder in which the hooks keep the session's state.
let searchedEverywhereFor; // A session.

export function register(on) {
  on("session.start", onStart);
  on("prompt.submit", onPrompt);
  on("turn.step", onStep);
  on("turn.complete", onTurnEnd);
  on("command.run", { command: "compact" }, onCommandWithHook);
  on("command.run", { command: "clear" }, onCommandWithHook);
  on("command.run", { command: "autocompact" }, onChangeOfWindow);
  on("session.append", { door: "prompt" }, onRow);
  on("session.append", { door: "command" }, onRow);
  on("ui.render", { component: "SessionMode" }, onFooter);
}

function onStart($, event, next) {
  $.clock.every(TICK_MS, () => {
    giveUpOnLateCalls();
    if (event.isInteractive) watch($).catch(() => {});
  });
  $.clock.after(0, () => wakeUpInBackground($).catch(() => {}));
  return next(event);
}

// Prompts and commands

async function onPrompt($, event, next) {
  const isQueued = event.turnId !== undefined;
  if (!isQueued) owedReading = "none"; // The hook gives it.
  const isFresh = /(^|:)eidos-fresh$/.test(event.command?.name);
  if (isFresh) await inTime(() => offerToClear($));
  const result = await withFigures($, "UserPromptSubmit", () => next(event));
  if (result.drop !== undefined && event.text.startsWith("/eidos")) {
    $.clock.after(REFILL_MS, () => inTime(() => takeOutOfPromptBox($, event.text)));
  }
  if (isFresh && (await isToldToClear($))) $.clock.after(0, () => startAfresh($, event.command));
  return result;
}

// Once a plugin watches prompts, Claude Code puts a command that a hook has refused back into the
// box. For one of ours, such as /eidos-pause, the refusal is its answer.
async function takeOutOfPromptBox($, command) {
  const { text } = await $.prompt.read();
  const firstWord = (words) => words.trim().split(/\s/)[0]; // The box shows a paste in short.
  if (firstWord(text) === firstWord(command)) await $.prompt.fill({ text: "" });
}

function onCommandWithHook($, event, next) {
  owedReading = "none";
  return withFigures($, HOOK_OF_COMMAND[event.command], () => next(event));
}

// These figures are there only while the hooks of one event run.
async function withFigures($, hook, runHooks) {
  lastToolStep = undefined;
  const [figures] = await Promise.all([
    figuresFor($, { event: hook }),
    inTime(() => noteRewind($, hook === "PreCompact" ? 1 : 0)),
  ]);
  await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", figures));
  try {
    return await runHooks();
  } finally {
    await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", undefined));
    await refreshFooter($);
  }
}

// /eidos-fresh

async function offerToClear($) {
  await $.env.set("CLAUDE_EIDOS_FRESH", `${await $.session.id()} ${await $.clock.now()}`);
}

// The hooks accept the offer once the handover is on disk. A second copy of this module finds
// the variable gone.
async function isToldToClear($) {
  const offer = await $.env.get("CLAUDE_EIDOS_FRESH");
  await $.env.set("CLAUDE_EIDOS_FRESH", undefined);
  return Boolean(offer) && (await sessionState($)).turn?.accepted_offer === offer;
}

async function startAfresh($, { name, args }) {
  await clear($, CLEAR_TRIES);
  const command = name.replace(/fresh$/, "resume"); // It may have a plugin's name in front.
  await $.command.run({ command, args: args.trim() && `-- ${args.trim()}` });
}

// Claude Code refuses for as long as another plugin is still busy with the prompt.
async function clear($, tries) {
  try {
    await $.command.run({ command: "clear" });
  } catch (error) {
    if (tries === 1) throw error;
    await $.clock.sleep(REFILL_MS);
    await clear($, tries - 1);
  }
}

// Backgrounding

// A session that moves to the background goes on by itself only if the user's side spoke last.
// What a Stop has sent as context does not count as that.
async function wakeUpInBackground($) {
  if (!(await $.env.get("CLAUDE_JOB_DIR"))) return;
  let state = {};
  for (let tries = 0; tries < WAKE_UP_TRIES && !state.session?.starts; tries += 1) {
    await $.clock.sleep(PATIENCE_MS);
    state = await sessionState($);
  }
  const text = state.turn?.wake_up;
  if (!text || requests || (await $.session.messages()).at(-1)?.role !== "assistant") return;
  if (await $.env.get("CLAUDE_EIDOS_WOKEN")) return; // By a second copy of this module.
  await $.env.set("CLAUDE_EIDOS_WOKEN", "1");
  await $.prompt.submit({ text });
}

// The reading

// No hook runs when a queued prompt or a `!` command begins a turn. This is the last moment at which
// a note still reaches that turn's first request.
async function onRow($, event, next) {
  const isShellCommand = event.message.content?.[0]?.text?.startsWith("<bash-input>");
  if (owedReading === "now" && !event.agentId && (event.door === "prompt" || isShellCommand)) {
    owedReading = "none";
    await inTime(() => tellOwedReading($));
  }
  return next(event);
}

// The variable tells the hooks, and a second copy of this module, that the model has it.
async function tellOwedReading($) {
  const percent = await ownPercent($);
  const session = await $.session.id();
  if (percent === undefined || (await $.env.get("CLAUDE_EIDOS_TOLD")) === session) return;
  const text = `[context used: ${percent}%]`;
  hasTold = true;
  await $.env.set("CLAUDE_EIDOS_TOLD", session);
  await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
}

// For when no hook has measured the newest reply. Nothing unless the hooks want a footer.
async function ownPercent($) {
  const settings = await footerSettings($);
  if (!settings) return undefined;
  const figures = JSON.parse(await ask($, {}));
  if (!figures.has_reply || !figures.tokens) return undefined;
  // Until a model has replied, Claude Code gives its whole size, though a limit will apply.
  const limit = (figures.source === "model-default" && settings.footer_window) || Infinity;
  const size = settings.set_window || Math.min(figures.window, limit);
  return Math.min(Math.round((figures.tokens / size) * 100), 100);
}

// One request of the model's. Its figures stay for the hook that follows, so they name their reply.
async function* onStep($, event, next) {
  if (event.agentId) return yield* next(event);
  const followsStop = lastReply?.event === "Stop"; // The next reply may have the same ending.
  requests += 1;
  footerIsOf = undefined;
  lastReply = undefined;
  owedReading = hasFooter ? "later" : "none";
  if (followsStop) passOnReply($); // The request need not wait for either of these.
  refreshFooter($);

  const response = next(event);
  let firstCall;
  for await (const chunk of response) {
    if (chunk.kind === "tool") firstCall ??= chunk.id;
    yield chunk;
  }
  const result = await response.result;
  if (hasTold && result.usage) {
    hasTold = false;
    await inTime(() => $.env.set("CLAUDE_EIDOS_TOLD", undefined));
  }
  if (!firstCall) oweReadingNow();
  lastReply = firstCall
    ? { event: "PostToolBatch", call: firstCall, model: event.model }
    : { event: "Stop", ending: ending(result.answer) };
  // A further call need not wait. Its hook nearly always comes later than the figures, and can
  // otherwise take the window from those of the call before.
  const mayGoAhead = firstCall && lastToolStep?.model === event.model;
  const passing = passOnReply($);
  if (!mayGoAhead) await passing;
  return result;
}

// The last letters and digits, which no trimming or joining of a reply's blocks changes.
function ending(text) {
  return text.replace(/[^A-Za-z0-9]/g, "").slice(-20);
}

function oweReadingNow() {
  if (owedReading === "later") owedReading = "now";
}

async function onTurnEnd($, event, next) {
  if (!event.agentId) {
    oweReadingNow(); // Escape or an error may have ended it.
    const lastRequest = requests;
    const hasEndedInCall = Boolean(lastReply?.call);
    lastReply = undefined;
    await passOnReply($);
    await (hasEndedInCall ? showOwnPercent($) : refreshFooter($));
    const measured = footer && (await inTime(() => whatIsMeasured($)));
    // A queued prompt begins its turn without waiting for us.
    if (requests === lastRequest) footerIsOf = measured;
    await inTime(() => noteRewind($));
  }
  return next(event);
}

// It can be typed while a tool runs, between a reply and its hook.
async function onChangeOfWindow($, event, next) {
  const result = await next(event);
  lastToolStep = undefined;
  showInFooter($, "");
  await passOnReply($);
  return result;
}

async function passOnReply($) {
  const reply = lastReply;
  const figures = reply && (await figuresFor($, reply));
  if (reply === lastReply) await inTime(() => $.env.set("CLAUDE_EIDOS_REPLY", figures));
}

function figuresFor($, occasion) {
  if (overdueAnswers) return undefined;
  const answer = ask($, occasion);
  const onLate = () => {
    overdueAnswers += 1;
    answer.catch(() => {}).then(() => (overdueAnswers -= 1));
  };
  return inTime(() => answer, onLate);
}

// The tokens are free. The breakdown takes 10 to 40 ms, so tool calls in a row share one for as
// long as the model and the settings stay the same. Those are compared at each further point of use.
async function ask($, occasion) {
  const earlier = occasion.call ? lastToolStep : undefined;
  lastToolStep = undefined;
  const [session, usage] = await Promise.all([$.session.id(), $.session.usage()]);
  const { tokens } = usage.context;
  const isInRow = earlier && earlier.model === occasion.model && earlier.tokens <= tokens;
  const isSamePoint = isInRow && tokens - earlier.tokens < earlier.breakdown.rawMaxTokens / 100;
  const step = isSamePoint ? earlier : await measureStep($, occasion, tokens, isInRow && earlier);
  if (occasion.call) lastToolStep = step;
  const { breakdown } = step;
  return JSON.stringify({
    ...occasion,
    session,
    tokens,
    estimate: breakdown.totalTokens,
    has_reply: breakdown.apiUsage !== null,
    model: breakdown.model,
    window: breakdown.rawMaxTokens,
    source: breakdown.autocompactSource,
    compacts: breakdown.isAutoCompactEnabled,
    compacts_at: breakdown.autoCompactThreshold,
  });
}

async function measureStep($, { call, model }, tokens, earlier) {
  const settings = call && JSON.stringify(await $.settings.read());
  const breakdown =
    earlier && earlier.settings === settings
      ? earlier.breakdown
      : (await $.session.usage({ breakdown: "summary" })).context.breakdown;
  return { model, settings, tokens, breakdown };
}

// The footer

function onFooter(_$, event, next) {
  hasFooter = true;
  const { modes } = event.props;
  // A second copy of this module may have added it.
  if (!footer || modes.includes(footer)) return next(event);
  return next({ ...event, props: { ...event.props, modes: [...modes, footer] } });
}

async function refreshFooter($) {
  if (hasFooter) showInFooter($, (await inTime(() => footerSettings($)))?.footer ?? "");
}

async function showOwnPercent($) {
  const percent = hasFooter ? await inTime(() => ownPercent($)) : undefined;
  showInFooter($, percent === undefined ? "" : `context ${percent}%`);
}

function showInFooter($, text) {
  if (text === footer) return;
  footer = text;
  inTime(() => $.ui.invalidate("ui.render"));
}

// Once the project's eidos/ is gone, no hook keeps them current.
async function footerSettings($) {
  const { session } = await sessionState($);
  return session?.footer_needs && (await $.fs.exists(session.footer_needs)) ? session : undefined;
}

// Between turns

// No event that 2.1.300 has tells of /rewind, /resume or a change of model.
async function watch($) {
  await noteRewind($);
  const before = ticks % TICKS_FOR_FOOTER === 0 && footer && footerIsOf;
  if (before && (await whatIsMeasured($)) !== before && footerIsOf === before) showInFooter($, "");
}

async function whatIsMeasured($) {
  return `${(await $.session.usage()).context.tokens} ${await $.session.model()}`;
}

// The note says where the conversation now ends. It is on disk at once, so it outlives even a kill.
// `newRows` are left aside: /compact counts as a turn from the moment that it is typed.
async function noteRewind($, newRows = 0) {
  const now = new Date().toISOString();
  const [session, allTurns] = await Promise.all([$.session.id(), $.session.turns()]);
  const turns = allTurns - newRows;
  const before = lastSeen;
  lastSeen = { session, turns, time: now };
  if (session !== before.session || turns >= before.turns) return;
  const { tokens } = (await $.session.usage()).context;
  // Early versions take no range, and give no ids.
  const messages = await $.session.messages({ last: 2 }).catch(() => $.session.messages());
  const state = await sessionState($);
  // It shrinks as well when it is cleared or left, which the hooks have heard of by then.
  if (!state.session || state.session.is_over || session !== (await $.session.id())) return;
  const note = { time: before.time, tokens, last: messages.at(-1 - newRows)?.uuid };
  await $.fs.write(`${store}/seen/${session}.rewound`, JSON.stringify(note));
}

// The session's state

// Empty if the hooks have left none.
async function sessionState($) {
  const session = await $.session.id();
  const read = async () => JSON.parse(await $.fs.read(`${store}/sessions/${session}.json`));
  const known = store && (await read().catch(() => undefined));
  if (known) return known;
  const found = await storeOf($, session);
  store = found ?? store; // After /clear, the new session's file may be yet to come.
  return found ? read() : {};
}

// The hooks choose it: see store.py. It is the one that has the session's file.
async function storeOf($, session) {
  const isWindows = (await $.env.get("OS")) === "Windows_NT";
  const home = isWindows ? await $.env.get("USERPROFILE") : await $.env.get("HOME");
  const projects = `${(await $.env.get("CLAUDE_CONFIG_DIR")) || `${home}/.claude`}/projects`;
  for (const name of await foldersToSearch($, projects, session)) {
    const first = `${projects}/${name}/eidos`;
    if (!(await $.fs.exists(first))) continue;
    const namesakes = (await $.fs.list(first)).filter((entry) => /^\d+$/.test(entry.name));
    for (const folder of [first, ...namesakes.map((entry) => `${first}/${entry.name}`)]) {
      if (await $.fs.exists(`${folder}/sessions/${session}.json`)) return folder;
    }
  }
}

// Nearly always its folder is named for a place above or below the repository's top. The others
// are searched once for a session, since one that the hooks do not serve would search for ever.
async function foldersToSearch($, projects, session) {
  const top = (await $.session.repo())?.root ?? (await $.session.root());
  const start = top.replace(/[^A-Za-z0-9]/g, "-").slice(0, 200);
  const names = (await $.fs.list(projects).catch(() => [])).map((entry) => entry.name);
  const near = names.filter((name) => name.startsWith(start) || start.startsWith(name));
  if (searchedEverywhereFor === session) return near;
  searchedEverywhereFor = session;
  return new Set([...near, ...names]);
}

// The result of a call to Claude Code, or nothing if it fails or takes too long. A timer for each
// call would cost about as much as the call, so all go by the one that ticks anyway.
function inTime(call, onLate) {
  return new Promise((resolve) => {
    const finish = (result) => {
      waiting.delete(wait);
      resolve(result);
    };
    const giveUp = () => {
      onLate?.();
      finish();
    };
    const wait = { since: ticks, giveUp };
    waiting.add(wait);
    Promise.resolve().then(call).then(finish, () => finish());
  });
}

function giveUpOnLateCalls() {
  ticks += 1;
  for (const wait of waiting) {
    if ((ticks - wait.since) * TICK_MS > PATIENCE_MS) wait.giveUp();
  }
}
