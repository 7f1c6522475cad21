import dagre from "@dagrejs/dagre";

/** Everything of a graph that its layout depends on. */
export type Shape = [nodes: [id: string, height: number][], edges: [from: string, to: string][]];

export interface Place {
  x: number;
  y: number;
  /** The line that the node is on, in a graph that wraps. */
  line: number;
}

const lineGap = 44;
/** Text at this zoom is easy to read, so a graph that fits at it stays on one line. */
const legible = 0.8;

/** Places cards from left to right. If `room` is given, a long graph wraps like text, to be as large as it can. */
export function layOut(
  [nodes, edges]: Shape,
  width: number,
  room?: { width: number; height: number },
): Map<string, Place> {
  const gap = width / 4.5;
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 20, ranksep: gap });
  for (const [id, height] of nodes) graph.setNode(id, { width, height });
  for (const [from, to] of edges) {
    if (graph.hasNode(from) && graph.hasNode(to)) graph.setEdge(from, to, {});
  }
  dagre.layout(graph);
  const cards = nodes.map(([id, height]) => {
    const { x, y } = graph.node(id) as { x: number; y: number };
    return { id, column: Math.round((x - width / 2) / (width + gap)), top: y - height / 2, bottom: y + height / 2 };
  });
  const columns = Math.max(...cards.map(({ column }) => column + 1), 1);

  const wrap = (perLine: number) => {
    const places = new Map<string, Place>();
    let y = 0;
    for (let line = 0; line * perLine < columns; line++) {
      const own = cards.filter(({ column }) => Math.floor(column / perLine) === line);
      if (own.length === 0) continue;
      const first = Math.min(...own.map(({ top }) => top));
      for (const { id, column, top } of own) {
        places.set(id, { x: (column % perLine) * (width + gap), y: y + top - first, line });
      }
      y += Math.max(...own.map(({ bottom }) => bottom)) - first + lineGap;
    }
    return { places, zoom: room ? Math.min(room.width / (perLine * (width + gap)), room.height / y) : 1 };
  };

  let best = wrap(columns);
  for (let lines = 2; lines <= Math.min(columns, 8) && best.zoom < legible; lines++) {
    const next = wrap(Math.ceil(columns / lines));
    if (next.zoom > best.zoom) best = next;
  }
  return best.places;
}
