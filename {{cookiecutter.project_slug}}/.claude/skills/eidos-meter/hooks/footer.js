// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file shows the percentage in Claude Code's footer, and hides it once it is out of date.

import { readStateIfFooterIsWanted } from "./contract.js";
import { inTime, ticksSoFar } from "./deadline.js";
import { ownPercent } from "./reading.js";

const TICKS_BETWEEN_CHECKS = 3;

let wasDrawn = false; // A headless run never draws a footer.
let shownText = "";
let watchedMeasure; // Between turns, this is what `describeMeasured` gave for the shown text.

export function hasFooter() {
  return wasDrawn;
}

// Return the event that draws the footer, with our text among its labels.
export function addToFooter(event) {
  wasDrawn = true;
  const { modes } = event.props;
  const isAddedByOtherCopy = modes.includes(shownText);
  if (!shownText || isAddedByOtherCopy) return event;
  return { ...event, props: { ...event.props, modes: [...modes, shownText] } };
}

// Show the text that the hooks have left in the state.
export async function refreshFooter($) {
  if (!wasDrawn) return;
  const state = await inTime(() => readStateIfFooterIsWanted($));
  show($, state?.footerText ?? "");
}

// Show the bridge's own percentage, for a reply that no hook has measured.
export async function showOwnPercent($) {
  if (!wasDrawn) return;
  const percent = await inTime(() => ownPercent($));
  show($, percent === undefined ? "" : `context ${percent}%`);
}

export function hideFooter($) {
  show($, "");
}

function show($, text) {
  if (text === shownText) return;
  shownText = text;
  inTime(() => $.ui.invalidate("ui.render"));
}

// Between turns

// Return the tokens and the model as one text, which changes when the shown percentage becomes
// wrong. Return nothing while no percentage is shown.
export async function describeMeasured($) {
  if (!shownText) return undefined;
  const usage = await $.session.usage();
  const model = await $.session.model();
  return `${usage.context.tokens} ${model}`;
}

export function watchFooter(measured) {
  watchedMeasure = measured;
}

export function stopWatchingFooter() {
  watchedMeasure = undefined;
}

// Hide the percentage if the tokens or the model have changed since the last turn ended.
export async function hideFooterIfOutdated($) {
  const isTimeToCheck = ticksSoFar() % TICKS_BETWEEN_CHECKS === 0;
  const watched = watchedMeasure;
  if (!isTimeToCheck || !shownText || !watched) return;
  const hasChanged = (await describeMeasured($)) !== watched;
  const isStillWatched = watchedMeasure === watched; // A turn may have begun meanwhile.
  if (hasChanged && isStillWatched) hideFooter($);
}
