/** One cycle for each import that closes one. `graph` gives what each of its keys imports. */
export function cyclesOf(graph) {
  const [cycles, visited] = [[], new Set()];
  const visit = (node, path) => {
    if (path.includes(node)) cycles.push([...path.slice(path.indexOf(node)), node]);
    if (visited.has(node)) return;
    visited.add(node);
    for (const next of graph.get(node) ?? []) visit(next, [...path, node]);
  };
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}
