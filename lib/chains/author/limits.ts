/** Past this many nodes, a chain is hard to take in. */
export const ADVISED_NODES = 12
