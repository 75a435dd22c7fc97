// One answer of `concepts/net/`, arranged for drawing.

const RING_HOLDS = 10;
const FIRST_RING = 3.6;
const NEXT_RING = 2.6;

const pairKey = (a, b) => JSON.stringify([a, b].sort());

export class Graph {
  /** The layout is wider than tall. `isUpright` turns it for a pane that is not. */
  constructor({ nodes, edges, clusters, edge_count: edgeCount }, isUpright) {
    const uses = nodes.map((node) => Math.log(node.count));
    const [least, most] = [Math.min(...uses), Math.max(...uses)];
    // Counts that differ little should not be drawn as if they differed much.
    const range = Math.max(most - least, 2);
    this.nodes = nodes
      .map((node) => ({ ...node, home: isUpright ? { x: node.y, y: node.x } : { x: node.x, y: node.y } }))
      .map((node) => ({ ...node, ...node.home, size: 0.5 + (Math.log(node.count) - (least + most) / 2) / range, edges: [] }))
      .sort((a, b) => b.count - a.count);
    this.byName = new Map(this.nodes.map((node) => [node.name, node]));
    this.edges = edges.map((edge, rank) => ({ a: this.byName.get(edge.a), b: this.byName.get(edge.b), strength: 1 - rank / edges.length }));
    for (const edge of this.edges) {
      edge.a.edges.push(edge);
      edge.b.edges.push(edge);
    }
    this.edgeCount = edgeCount;
    this.clusters = clusters.map((cluster) => ({ ...cluster, nodes: this.nodes.filter((node) => node.cluster === cluster.id) }));
  }

  /** Return a concept and those linked to it, the nearest first. */
  neighbourhood(name) {
    const node = this.byName.get(name);
    return node ? [node, ...node.edges.map((edge) => (edge.a === node ? edge.b : edge.a))] : [];
  }

  /** Put a concept at `centre` with its neighbours in rings, the nearest inside, and all others at home. */
  gather(name, centre) {
    for (const node of this.nodes) Object.assign(node, node.home);
    const [middle, ...waiting] = this.neighbourhood(name);
    if (!middle) return;
    Object.assign(middle, centre);
    const bearing = ({ home }) => Math.atan2(home.y - middle.home.y, home.x - middle.home.x);
    for (let ring = 1; waiting.length; ring++) {
      // In the order of their bearings, so that no two cross on the way.
      const members = waiting.splice(0, RING_HOLDS * ring).sort((a, b) => bearing(a) - bearing(b));
      members.forEach((node, place) => {
        const angle = bearing(members[0]) + (2 * Math.PI * place) / members.length;
        const radius = FIRST_RING + (ring - 1) * NEXT_RING;
        Object.assign(node, { x: centre.x + radius * Math.cos(angle), y: centre.y + radius * Math.sin(angle) });
      });
    }
  }

  /** Return the nodes and edges that a choice of a concept, a pair or a cluster lights up. */
  partFor({ concept, pair, cluster }) {
    if (concept !== undefined) return { nodes: this.neighbourhood(concept), edges: this.byName.get(concept)?.edges ?? [] };
    if (pair) {
      const [a, b] = pair.map((name) => this.byName.get(name));
      return a && b ? { nodes: [a, b], edges: [{ a, b, strength: 1 }] } : { nodes: [], edges: [] };
    }
    return { nodes: this.clusters.find(({ id }) => id === cluster)?.nodes ?? [], edges: [] };
  }

  /** Return the share of these edges that another graph has too. */
  overlap(other) {
    const theirs = new Set(other.edges.map(({ a, b }) => pairKey(a.name, b.name)));
    return this.edges.filter(({ a, b }) => theirs.has(pairKey(a.name, b.name))).length / (this.edges.length || 1);
  }
}
