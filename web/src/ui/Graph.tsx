import "@xyflow/react/dist/base.css";
import "./graph.css";
import { useElementSize } from "@mantine/hooks";
import { IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import {
  Background,
  Handle,
  MarkerType,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { useEffect, useMemo } from "react";
import { IconButton, type Tone } from "./bits";
import { layOut, type Shape } from "./layout";
import { common } from "./messages";

export interface GraphNode {
  id: string;
  title: string;
  detail?: string;
  facts?: [label: string, value: string][];
  tone?: Tone;
}

export interface GraphEdge {
  from: string;
  to: string;
}

type Step = Node<{ node: GraphNode; onSelect?: (id: string) => void }>;

const heightOf = ({ detail, facts = [] }: GraphNode) => 36 + (detail ? 18 : 0) + facts.length * 18;
const fit = { padding: { x: "28px", y: "16px" }, maxZoom: 1, minZoom: 0.55 } as const;

function StepCard({ data: { node, onSelect }, selected }: NodeProps<Step>) {
  const Card = onSelect ? "button" : "div";
  return (
    <Card
      className="step"
      data-tone={node.tone ?? "neutral"}
      data-selected={selected || undefined}
      title={[node.title, node.detail].join("\n").trim()}
      onClick={() => onSelect?.(node.id)}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <strong className="clip">{node.title}</strong>
      {node.detail && <span className="clip muted">{node.detail}</span>}
      {node.facts?.map(([label, value]) => (
        <span className="fact" key={label}>
          <span className="muted">{label}</span> <span className="clip">{value}</span>
        </span>
      ))}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </Card>
  );
}

const nodeTypes = { step: StepCard };

function Zoom({ refitOn }: { refitOn: string }) {
  const { fitView, zoomIn, zoomOut } = useReactFlow();
  useEffect(() => void fitView(fit), [fitView, refitOn]);
  return (
    <Panel position="bottom-right" className="zoom">
      <IconButton icon={IconPlus} label={common.zoomIn} onClick={() => void zoomIn()} />
      <IconButton icon={IconMinus} label={common.zoomOut} onClick={() => void zoomOut()} />
      <IconButton icon={IconFocusCentered} label={common.fit} onClick={() => void fitView({ ...fit, minZoom: 0.1 })} />
    </Panel>
  );
}

interface Props {
  label: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  height?: number | string;
  cardWidth?: number;
  /** Whether a long graph goes on in a line below, which suits chains. */
  wraps?: boolean;
  selected?: string;
  onSelect?: (id: string) => void;
}

/** A directed graph, from left to right. New figures do not move it. */
export function Graph({ label, nodes, edges, height = 320, cardWidth: width = 208, wraps, selected, onSelect }: Props) {
  const { ref, ...size } = useElementSize<HTMLDivElement>();
  const shape = JSON.stringify([
    nodes.map((node) => [node.id, heightOf(node)]),
    edges.map(({ from, to }) => [from, to]),
  ] satisfies Shape);
  const places = useMemo(
    () => layOut(JSON.parse(shape) as Shape, width, wraps ? { width: size.width, height: size.height } : undefined),
    [shape, width, wraps, size.width, size.height],
  );
  const steps = nodes.map((node): Step => {
    const box = { width, height: heightOf(node) };
    return {
      id: node.id,
      type: "step",
      position: places.get(node.id)!,
      ...box,
      measured: box,
      selected: node.id === selected,
      data: { node, onSelect },
    };
  });
  const lines = edges.map(({ from, to }, i) => ({
    id: String(i),
    source: from,
    target: to,
    type: places.get(from)?.line === places.get(to)?.line ? "default" : "smoothstep",
    markerEnd: { type: MarkerType.ArrowClosed, color: "var(--muted)" },
  }));

  return (
    <div className="graph" role="group" aria-label={label} style={{ height }} ref={ref}>
      <ReactFlow
        nodes={steps}
        edges={lines}
        nodeTypes={nodeTypes}
        fitView
        fitViewOptions={fit}
        minZoom={0.1}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        zoomOnScroll={false}
        preventScrolling={false}
        proOptions={{ hideAttribution: true }}
      >
        <Background color="var(--line-strong)" gap={18} />
        <Zoom refitOn={`${shape} ${size.width} ${size.height}`} />
      </ReactFlow>
    </div>
  );
}
