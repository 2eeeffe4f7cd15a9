const ON_FAIL = 'name the next step in "on_fail"';
const CD = 'begin the command with "cd FOLDER &&"';

/** Keys that people bring from other tools, each with how a flow does that. */
export const keysFromOtherTools = new Map([
  ["else", 'write the last route with only "to"'],
  ["needs", 'steps run in the order of the file or of "next"; those under "together" run side by side'],
  ["name", "a flow is named by its file, and a step by its key"],
  ["cwd", CD],
  ["working-directory", CD],
  ["continue-on-error", ON_FAIL],
  ["continue_on_error", ON_FAIL],
]);
