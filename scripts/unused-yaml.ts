// Stands in the bundle for the YAML engine that gray-matter loads. Skilldeck replaces that engine, and the real one
// would slow every start and look for an optional package in the folders above.
function refuse(): never {
  throw new Error("Headers are read with the yaml package.");
}

export { refuse as safeDump, refuse as safeLoad };
