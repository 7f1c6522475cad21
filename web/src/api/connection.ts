import { onlineManager } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";

const probeEvery = 1000;

// Whether the server answers is what counts: a laptop with no network still reaches its own.
onlineManager.setEventListener(() => undefined);

/** A proxy answers so when the server behind it is down. */
export function isGatewayFailure({ status, headers }: Response): boolean {
  return status >= 502 && status <= 504 && !headers.get("Content-Type")?.includes("problem+json");
}

/** Pauses the queries until the server answers again, when they all refresh. */
export function connectionLost(): void {
  if (!onlineManager.isOnline()) return;
  onlineManager.setOnline(false);

  const probe = async () => {
    const response = await fetch("/healthz", { signal: AbortSignal.timeout(5 * probeEvery) }).catch(() => undefined);
    if (response && !isGatewayFailure(response)) onlineManager.setOnline(true);
    else setTimeout(() => void probe(), probeEvery);
  };

  setTimeout(() => void probe(), probeEvery);
}

const subscribe = (listener: () => void) => onlineManager.subscribe(listener);

export function useConnected(): boolean {
  return useSyncExternalStore(subscribe, () => onlineManager.isOnline());
}
