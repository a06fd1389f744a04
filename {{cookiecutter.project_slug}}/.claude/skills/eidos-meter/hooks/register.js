// Managed by cookiecutter-eidos: an update replaces this folder.
//
// Claude Code gives the figures behind /context, and its footer, only to JavaScript that runs inside
// it. This module passes the figures to the hooks in two variables, and shows the footer that they
// leave. While they leave one, it also gives the reading for a turn that no hook begins.
// .claude/hooks/eidos_hooks/meter/bridge.py tells whether figures are current, and the hooks also
// work without them.
//
// It uses only events that an organisation leaves to a person's plugins, and that 2.1.300 has.

/* global setTimeout, clearTimeout, setInterval, clearInterval */

const PATIENCE_MS = 500;
const REFILL_MS = 50;
const WATCH_MS = 500;
// The commands that run a hook of ours, and that hook's event.
const HOOK_OF_COMMAND = { compact: "PreCompact", clear: "SessionEnd" };

let overdueAnswers = 0; // While Claude Code owes one, it is not asked for more figures.
let lastReply; // What names the newest reply to a hook, until its turn goes on or ends.
let lastToolStep; // What was found after the previous reply, if that called tools.
let hasFooter = false; // A headless run has none.
let footer = "";
let owedReading = "none"; // "later" while a turn runs, and "now" until the next one has it.
let hasTold = false; // It has added a reading, and no reply has come since.
let store; // The folder in which the hooks keep the session's state.
let watch;
let requests = 0;

export function register(on) {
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

async function onPrompt($, event, next) {
  const isQueued = event.turnId !== undefined;
  if (!isQueued) owedReading = "none"; // The hook gives it.
  const result = await withFigures($, "UserPromptSubmit", () => next(event));
  if (result.drop !== undefined && event.text.startsWith("/eidos")) {
    setTimeout(() => inTime(() => takeOutOfPromptBox($, event.text)), REFILL_MS);
  }
  return result;
}

// Once a plugin watches prompts, Claude Code puts a command that a hook has refused back into the
// box. For one of ours, such as /eidos-pause, the refusal is its answer.
async function takeOutOfPromptBox($, command) {
  const { text } = await $.prompt.read();
  if (text.trim() === command.trim()) await $.prompt.fill({ text: "" });
}

function onCommandWithHook($, event, next) {
  owedReading = "none";
  return withFigures($, HOOK_OF_COMMAND[event.command], () => next(event));
}

// These figures are there only while the hooks of one event run.
async function withFigures($, hook, runHooks) {
  lastToolStep = undefined;
  const figures = await figuresFor($, { event: hook });
  await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", figures));
  try {
    return await runHooks();
  } finally {
    await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", undefined));
    await refreshFooter($);
  }
}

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
  const state = await sessionState($);
  if (!state.footer) return;
  const figures = JSON.parse(await ask($, {}));
  const { session, tokens } = figures;
  if (!figures.has_reply || !tokens || (await $.env.get("CLAUDE_EIDOS_TOLD")) === session) return;
  const percent = Math.min(Math.round((tokens / windowOf(figures, state)) * 100), 100);
  const text = `[context used: ${percent}%]`;
  hasTold = true;
  await $.env.set("CLAUDE_EIDOS_TOLD", session);
  await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
}

// The hooks' own where `context_window` is set. Until a model has replied, Claude Code gives its
// whole size, though a limit will apply.
function windowOf(figures, state) {
  if (state.is_window_set) return state.footer_window;
  const mayShrink = figures.source === "model-default";
  return mayShrink ? Math.min(figures.window, state.footer_window) : figures.window;
}

// One request of the model's. Its figures stay for the hook that follows, so they name their reply.
async function* onStep($, event, next) {
  if (event.agentId) return yield* next(event);
  clearInterval(watch);
  requests += 1;
  lastReply = undefined;
  owedReading = hasFooter ? "later" : "none";
  passOnReply($); // The request need not wait for either of these.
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
  await passOnReply($);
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
    lastReply = undefined;
    await passOnReply($);
    await refreshFooter($);
    await inTime(() => dropFooterOnceOutdated($, lastRequest));
  }
  return next(event);
}

// It can be typed while a tool runs, between a reply and its hook.
async function onChangeOfWindow($, event, next) {
  const result = await next(event);
  lastToolStep = undefined;
  dropFooter($);
  await passOnReply($);
  return result;
}

async function passOnReply($) {
  const figures = lastReply && (await figuresFor($, lastReply));
  await inTime(() => $.env.set("CLAUDE_EIDOS_REPLY", figures));
}

function figuresFor($, occasion) {
  if (overdueAnswers) return undefined;
  const answer = ask($, occasion);
  return inTime(
    () => answer,
    () => {
      overdueAnswers += 1;
      answer.catch(() => {}).then(() => (overdueAnswers -= 1));
    },
  );
}

// The tokens are free. The breakdown takes 10 to 40 ms, so tool calls in a row share one for as
// long as the model and the settings stay the same.
async function ask($, occasion) {
  const earlier = occasion.call ? lastToolStep : undefined;
  lastToolStep = undefined;
  const [session, usage, settings] = await Promise.all([
    $.session.id(),
    $.session.usage(),
    occasion.call && $.settings.read(),
  ]);
  const { tokens } = usage.context;
  const setUp = JSON.stringify([occasion.model, settings]); // The model that was asked for.
  const mayShare = earlier && earlier.setUp === setUp && earlier.tokens <= tokens;
  const breakdown = mayShare
    ? earlier.breakdown
    : (await $.session.usage({ breakdown: "summary" })).context.breakdown;
  if (occasion.call) lastToolStep = { setUp, tokens, breakdown };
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

function onFooter(_$, event, next) {
  hasFooter = true;
  const { modes } = event.props;
  // A second copy of this module may have added it.
  if (!footer || modes.includes(footer)) return next(event);
  return next({ ...event, props: { ...event.props, modes: [...modes, footer] } });
}

async function refreshFooter($) {
  if (hasFooter) showInFooter($, (await inTime(() => sessionState($)))?.footer ?? "");
}

function showInFooter($, text) {
  if (text === footer) return;
  footer = text;
  inTime(() => $.ui.invalidate("ui.render"));
}

// Once the project's eidos/ is gone, no hook keeps it current.
async function sessionState($) {
  const name = `sessions/${await $.session.id()}.json`;
  if (!store || !(await $.fs.exists(`${store}/${name}`))) store = await storeWith($, name);
  if (!store) return {};
  const state = JSON.parse(await $.fs.read(`${store}/${name}`)).session;
  return state.footer_needs && (await $.fs.exists(state.footer_needs)) ? state : {};
}

// The hooks choose the store: see store.py. Its folder is named for a place in the main checkout.
async function storeWith($, file) {
  const isWindows = (await $.env.get("OS")) === "Windows_NT";
  const home = isWindows ? await $.env.get("USERPROFILE") : await $.env.get("HOME");
  const projects = `${(await $.env.get("CLAUDE_CONFIG_DIR")) || `${home}/.claude`}/projects`;
  const top = (await $.session.repo())?.root ?? (await $.session.root());
  const start = top.replace(/[^A-Za-z0-9]/g, "-").slice(0, 200);
  const chosen = await $.env.get("CLAUDE_CODE_PROJECT_DIR_NAME");
  for (const { name } of await $.fs.list(projects)) {
    const first = `${projects}/${name}/eidos`;
    const isNear = name === chosen || name.startsWith(start) || start.startsWith(name);
    if (!isNear || !(await $.fs.exists(first))) continue;
    const namesakes = (await $.fs.list(first)).filter((entry) => /^\d+$/.test(entry.name));
    for (const folder of [first, ...namesakes.map((entry) => `${first}/${entry.name}`)]) {
      if (await $.fs.exists(`${folder}/${file}`)) return folder;
    }
  }
}

// No event tells of /rewind, /resume or a change of model.
async function dropFooterOnceOutdated($, lastRequest) {
  const before = footer && (await whatIsMeasured($));
  // A queued prompt begins its turn without waiting for us.
  if (!before || requests !== lastRequest) return;
  clearInterval(watch);
  watch = setInterval(async () => {
    if ((await inTime(() => whatIsMeasured($))) !== before) dropFooter($);
  }, WATCH_MS);
}

async function whatIsMeasured($) {
  return `${(await $.session.usage()).context.tokens} ${await $.session.model()}`;
}

function dropFooter($) {
  clearInterval(watch);
  showInFooter($, "");
}

// The result of a call to Claude Code, or nothing if it fails or takes too long.
function inTime(call, onLate) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      onLate?.();
      resolve();
    }, PATIENCE_MS);
    const finish = (result) => {
      clearTimeout(timer);
      resolve(result);
    };
    Promise.resolve().then(call).then(finish, () => finish());
  });
}
