// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file takes the echo of our hook out of what /compact prints.
//
// Claude Code prints the whole command of each PreCompact hook, with all that the hook has told the
// summariser, and later sends that to the model. No key of an entry prevents it. A line that says
// that our hook has failed stays, and so do the lines of the user's own hooks.

const OUTPUT = /^(<local-command-stdout>)(.*)(<\/local-command-stdout>)$/s;
const OUR_LINE = /PreCompact \[.*eidos\.py.* hook PreCompact .*\] completed successfully/;

// Pass on a row that a compaction adds, without our lines if it holds the output of /compact.
export function onCompactOutput(_$, event, next) {
  const [block, ...otherBlocks] = event.message.content ?? [];
  const [, opening, output, closing] = block?.text?.match(OUTPUT) ?? [];
  if (!output || !OUR_LINE.test(output)) return next(event);
  // In a headless run, the first hook's line follows the word "Compacted" at once.
  const lines = output.replace("Compacted PreCompact", "Compacted\nPreCompact").split("\n");
  const kept = lines.filter((line) => !OUR_LINE.test(line));
  const content = [{ ...block, text: opening + kept.join("\n") + closing }, ...otherBlocks];
  return next({ ...event, message: { ...event.message, content } });
}
