// Managed by cookiecutter-eidos: an update replaces this folder.
//
// This file creates tasks again after /clear, which gives the session an empty list. It calls the
// same tools as the model would.

// Create the tasks with their states and their order of work, and tell whether all are there.
export async function restoreTasks($, tasks) {
  try {
    const newIds = new Map();
    for (const task of tasks) newIds.set(task.id, await createTask($, task));
    for (const task of tasks) await updateTask($, task, newIds);
    return true;
  } catch {
    return false; // The handover tells the model to create those that are missing.
  }
}

// Return the id of the new task. A call that is denied has no result, so this throws.
async function createTask($, { subject, description, activeForm, metadata }) {
  const call = { tool: "TaskCreate", subject, description, activeForm, metadata };
  const { result } = await $.tool.call(call);
  return result.task.id;
}

async function updateTask($, task, newIds) {
  const blockers = (task.blockedBy ?? []).filter((id) => newIds.has(id));
  if (task.status === "pending" && blockers.length === 0) return;
  await $.tool.call({
    tool: "TaskUpdate",
    taskId: newIds.get(task.id),
    status: task.status,
    addBlockedBy: blockers.map((id) => newIds.get(id)),
  });
}
