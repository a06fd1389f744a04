// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file finds the store, the folder in which the hooks keep the session's state.
//
// The store is <Claude folder>/projects/<a project's folder>/eidos/, or a numbered folder in that
// if two projects share the name. The hooks' storage/store.py has the rules for choosing it. The
// bridge does not repeat them, and takes the store that holds the session's state file.

const LONGEST_FOLDER_NAME = 200; // Claude Code cuts a longer name here, and adds a hash.

let knownStore; // The state file was last found in this store.
let sessionSearchedEverywhere; // Every project's folder has been searched for this session.

// Return the parsed state file of the current session, or {} if the hooks have written none.
export async function readStateFile($) {
  const session = await $.session.id();
  if (knownStore) {
    const stored = await readJson($, statePath(knownStore, session)).catch(() => undefined);
    if (stored) return stored;
  }
  const store = await findStore($, session);
  if (!store) return {}; // The known store stays, as after /clear the file may be yet to come.
  knownStore = store;
  return readJson($, statePath(store, session));
}

// Write a file into the store in which `readStateFile` last found the state.
export function writeInStore($, path, text) {
  return $.fs.write(`${knownStore}/${path}`, text);
}

function statePath(store, session) {
  return `${store}/sessions/${session}.json`;
}

async function readJson($, path) {
  return JSON.parse(await $.fs.read(path));
}

// Return the store that holds a session's state file, or nothing if there is none.
async function findStore($, session) {
  const projects = `${await claudeFolder($)}/projects`;
  for (const name of await projectFoldersToSearch($, projects, session)) {
    for (const store of await storesIn($, `${projects}/${name}`)) {
      if (await $.fs.exists(statePath(store, session))) return store;
    }
  }
  return undefined;
}

async function claudeFolder($) {
  const chosen = await $.env.get("CLAUDE_CONFIG_DIR");
  if (chosen) return chosen;
  const isWindows = (await $.env.get("OS")) === "Windows_NT";
  const home = isWindows ? await $.env.get("USERPROFILE") : await $.env.get("HOME");
  return `${home}/.claude`;
}

async function storesIn($, projectFolder) {
  const first = `${projectFolder}/eidos`;
  if (!(await $.fs.exists(first))) return [];
  const entries = await $.fs.list(first);
  const numbered = entries.filter((entry) => /^\d+$/.test(entry.name));
  return [first, ...numbered.map((entry) => `${first}/${entry.name}`)];
}

// Return the names of the project folders to look in, the likely ones first. Those are named for a
// path above or below the repository's top. The others are searched only once for a session, since
// one that the hooks do not serve would otherwise search them all at every event.
async function projectFoldersToSearch($, projects, session) {
  const repository = await $.session.repo();
  const top = repository?.root ?? (await $.session.root());
  const nameOfTop = top.replace(/[^A-Za-z0-9]/g, "-").slice(0, LONGEST_FOLDER_NAME);
  const entries = await $.fs.list(projects).catch(() => []);
  const names = entries.map((entry) => entry.name);
  const likely = names.filter((name) => name.startsWith(nameOfTop) || nameOfTop.startsWith(name));
  if (sessionSearchedEverywhere === session) return likely;
  sessionSearchedEverywhere = session;
  return new Set([...likely, ...names]);
}
