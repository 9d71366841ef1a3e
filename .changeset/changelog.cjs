// A changelog entry is what changed for users: no commit hashes, and no lists of internal updates.
module.exports = {
  getReleaseLine: async ({ summary }) => `- ${summary.trim().replaceAll('\n', '\n  ')}`,
  getDependencyReleaseLine: async (_changesets, updated) => {
    const needs = updated.map(({ name, newVersion }) => `\`${name}\` ${newVersion}`);
    return needs.length === 0 ? '' : `- Needs ${needs.join(', ')}.`;
  },
};
