import { api, body, type Diagnostic, type Schemas } from "../api/client";
import { Output } from "./output";

const endings: Record<NonNullable<Schemas["DebugEvent"]["reason"]>, string> = {
  finished: "Finished",
  row_limit: "Stopped at the row limit",
  time_limit: "Stopped at the time limit",
  stopped: "Stopped",
  client_left: "Stopped, since the connection was lost",
  shutdown: "Stopped, since the server shut down",
};

const reconnections = 5;

/** Follows a debug session. Listeners hear of its events at most once a frame. */
export class DebugRun {
  readonly outputs: Output[] = [];
  readonly warnings: string[] = [];
  diagnostics: Diagnostic[] = [];
  state: "running" | "done" | "failed" = "running";
  status = "Running";
  version = 0;
  private seq = 0;
  private failures = 0;
  private frame = 0;
  private socket: WebSocket;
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

  async stop(): Promise<void> {
    await body(api.DELETE("/api/v1/debug/{id}", { params: { path: { id: this.id } } }));
  }

  /** Leaves the session, which ends its run. */
  abandon(): void {
    this.state = "done";
    this.socket.close(1000);
  }

  private connect(): WebSocket {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.session.stream}?after=${this.seq}`);
    socket.onmessage = (message: MessageEvent<string>) => {
      this.failures = 0;
      this.receive(JSON.parse(message.data) as Schemas["DebugEvent"]);
    };
    socket.onclose = () => {
      if (this.state !== "running") return;
      if (++this.failures > reconnections) this.receive({ type: "error", message: "The connection to the server was lost." });
      else setTimeout(() => this.state === "running" && (this.socket = this.connect()), 200 * this.failures);
    };
    return socket;
  }

  private receive(event: Schemas["DebugEvent"]): void {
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
      case "warning":
        this.warnings.push(event.message ?? "");
        break;
      case "done":
        this.state = "done";
        this.status = endings[event.reason ?? "finished"];
        break;
      case "error":
        this.state = "failed";
        this.status = event.message ?? "Failed";
        this.diagnostics = event.diagnostics ?? [];
    }
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.version++;
      this.listeners.forEach((listener) => listener());
    });
  }
}
