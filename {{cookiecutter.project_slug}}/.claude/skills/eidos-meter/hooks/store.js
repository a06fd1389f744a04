// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file finds the store, the folder in which the hooks keep the session's state.
//
// The rules for choosing that folder are in the hooks' storage/store.py, and the bridge does not
// repeat them. The hooks leave a signpost for each open session, which is a file with the path.

const ABSOLUTE_PATH = /^([A-Za-z]:)?[\\/]/;

// Return the parsed state file of the current session, or {} if the hooks have written none.
export async function readStateFile($) {
  const session = await $.session.id();
  try {
    // The hooks have the same path, in core/state.py.
    return await readInStore($, session, `sessions/${session}.json`);
  } catch {
    return {};
  }
}

// Return a parsed file of a session's store.
export async function readInStore($, session, path) {
  return JSON.parse(await $.fs.read(`${await storeOf($, session)}/${path}`));
}

// Write a file into a session's store.
export async function writeInStore($, session, path, text) {
  await $.fs.write(`${await storeOf($, session)}/${path}`, text);
}

async function storeOf($, session) {
  // The hooks call this folder SIGNPOSTS, in claude/bridge.py.
  return $.fs.read(`${await claudeFolder($)}/eidos-sessions/${session}`);
}

async function claudeFolder($) {
  const chosen = (await $.env.get("CLAUDE_CONFIG_DIR"))?.normalize("NFC");
  // `$.fs` would resolve a relative path from wherever the model's `cd` has led.
  if (chosen) return ABSOLUTE_PATH.test(chosen) ? chosen : `${await $.session.root()}/${chosen}`;
  const isWindows = (await $.env.get("OS")) === "Windows_NT";
  const home = isWindows ? await $.env.get("USERPROFILE") : await $.env.get("HOME");
  return `${home}/.claude`;
}
