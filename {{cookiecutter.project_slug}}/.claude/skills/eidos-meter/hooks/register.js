// Managed by cookiecutter-eidos: an update replaces this folder.
//
// Claude Code gives the figures behind /context only to JavaScript that runs inside it. This module
// holds them in one environment variable while an event's command hooks run. It decides nothing:
// .claude/hooks/eidos_hooks/meter/bridge.py reads them, and the hooks also work without them.

/* global setTimeout, clearTimeout */

const PATIENCE_MS = 500;

let isStuck = false; // A call has taken too long, and has still not come back.
let lastToolCall; // What was found at the previous event, if that was a tool call.

export function register(on) {
  on("classic.UserPromptSubmit", passOn);
  on("classic.PostToolBatch", passOn);
  on("classic.PreCompact", passOn);
  on("classic.Stop", passOn);
  on("classic.SessionEnd", passOn);
}

async function passOn($, event, next) {
  if (event.agent_id || isStuck) return next(event);
  const figures = await inTime(() => ask($, event));
  if (!figures) return next(event);
  await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", JSON.stringify(figures)));
  try {
    return await next(event);
  } finally {
    await inTime(() => $.env.set("CLAUDE_EIDOS_FIGURES", undefined));
  }
}

// The tokens are free. The breakdown takes 10 to 40 ms, so tool calls in a row share one for as
// long as the model and the settings stay the same.
async function ask($, event) {
  const isToolCall = event.hook_event_name === "PostToolBatch";
  const earlier = isToolCall ? lastToolCall : undefined;
  lastToolCall = undefined;
  const { tokens } = (await $.session.usage()).context;
  const setUp = isToolCall && JSON.stringify([event.model, await $.settings.read()]);
  const mayShare = earlier && earlier.setUp === setUp && earlier.tokens <= tokens;
  const breakdown = mayShare
    ? earlier.breakdown
    : (await $.session.usage({ breakdown: "summary" })).context.breakdown;
  if (isToolCall) lastToolCall = { setUp, tokens, breakdown };
  return {
    session: event.session_id,
    event: event.hook_event_name,
    prompt: event.prompt_id,
    call: event.tool_calls?.[0]?.tool_use_id,
    tokens,
    has_reply: breakdown.apiUsage !== null,
    model: breakdown.model,
    window: breakdown.rawMaxTokens,
    source: breakdown.autocompactSource,
    compacts: breakdown.isAutoCompactEnabled,
    compacts_at: breakdown.autoCompactThreshold,
  };
}

// The result of a call to Claude Code, or nothing if it fails or takes too long.
function inTime(call) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      isStuck = true;
      resolve();
    }, PATIENCE_MS);
    const finish = (result) => {
      clearTimeout(timer);
      isStuck = false;
      resolve(result);
    };
    Promise.resolve().then(call).then(finish, () => finish());
  });
}
