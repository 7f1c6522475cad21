import { api, body, openSocket, type Diagnostic, type Schemas } from "../api/client";
import { connectionLost } from "../api/connection";
import { m } from "./messages";
import { Output } from "./output";

type Event = Schemas["DebugEvent"];

export type Command = "stop" | "pause" | "resume";

const maxReconnections = 12;
const redrawInterval = 60;

/** Follows a debug session. However fast its events come, listeners hear of them at a steady pace. */
export class DebugRun {
  readonly outputs: Output[] = [];
  readonly inputs: string[] = [];
  readonly warnings: string[] = [];
  operators: Schemas["ExecutorVertex"][] = [];
  diagnostics: Diagnostic[] = [];
  error = "";
  state: keyof typeof m.states = "running";
  ended = false;
  version = 0;
  private paused = false;
  private seq = 0;
  private failures = 0;
  private redrawTimer = 0;
  private socket: WebSocket;
  private readonly emptyReasons = new Map<string, Event>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly session: Schemas["DebugSession"]) {
    this.socket = this.connect();
  }

  get id(): string {
    return this.session.id;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** Why an output has no rows. */
  whyEmpty({ name, changes }: Output): Event | undefined {
    return changes.length === 0 ? (this.emptyReasons.get(name) ?? this.emptyReasons.get("")) : undefined;
  }

  async send(command: Command): Promise<void> {
    const params = { path: { id: this.id } };
    if (command === "stop") await body(api.DELETE("/api/v1/debug/{id}", { params }));
    else await body(api.POST(`/api/v1/debug/{id}/${command}`, { params }));
  }

  /** Leaves the session, which ends its run. */
  abandon(): void {
    this.ended = true;
    this.socket.close(1000);
  }

  private connect(): WebSocket {
    const socket = openSocket(this.session.stream, { after: String(this.seq) });
    socket.onopen = () => {
      this.failures = 0;
      this.receive({ type: this.paused ? "paused" : "resumed" });
    };
    socket.onmessage = (message: MessageEvent<string>) => this.receive(JSON.parse(message.data) as Event);
    socket.onclose = () => {
      if (this.ended) return;
      this.failures++;
      if (this.failures > maxReconnections) return this.receive({ type: "error", message: m.lost });
      if (this.failures === 2) connectionLost();
      this.state = "reconnecting";
      this.changed();
      setTimeout(() => this.reconnect(), 250 * this.failures);
    };
    return socket;
  }

  private reconnect(): void {
    if (!this.ended) this.socket = this.connect();
  }

  private receive(event: Event): void {
    this.seq = event.seq ?? this.seq;
    switch (event.type) {
      case "schema":
        this.outputs.push(new Output(event.output ?? "", event.columns ?? [], event.key));
        break;
      case "rows": {
        const output = this.outputs.find(({ name }) => name === event.output);
        event.rows?.forEach((row) => output?.apply(row));
        break;
      }
      case "input":
        this.inputs.push(event.message ?? "");
        break;
      case "warning":
        this.warnings.push(event.message ?? "");
        break;
      case "metrics":
        this.operators = event.operators ?? [];
        break;
      case "silence":
        this.emptyReasons.set(event.output ?? "", event);
        break;
      case "paused":
      case "resumed":
        this.paused = event.type === "paused";
        this.state = this.paused ? "paused" : "running";
        break;
      case "done":
        this.ended = true;
        this.state = event.reason ?? "finished";
        break;
      case "error":
        this.ended = true;
        this.state = "failed";
        this.error = event.message ?? "";
        this.diagnostics = event.diagnostics ?? [];
    }
    this.changed();
  }

  private changed(): void {
    if (this.redrawTimer) return;
    this.redrawTimer = window.setTimeout(() => {
      this.redrawTimer = 0;
      this.version++;
      this.listeners.forEach((listener) => listener());
    }, redrawInterval);
  }
}
