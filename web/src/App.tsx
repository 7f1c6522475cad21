import { useSyncExternalStore } from "react";
import { Jobs } from "./jobs/Jobs";
import { Studio } from "./studio/Studio";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function App() {
  const [view, jobId] = useSyncExternalStore(onHashChange, () => location.hash).slice(1).split("/");
  const inJobs = view === "jobs";
  return (
    <>
      <header>
        <h1>Sluice</h1>
        <nav>
          <a href="#studio" aria-current={inJobs ? undefined : "page"}>Studio</a>
          <a href="#jobs" aria-current={inJobs ? "page" : undefined}>Jobs</a>
        </nav>
      </header>
      {/* The studio stays mounted, so that a debug run and the undo history survive a look at the jobs. */}
      <Studio hidden={inJobs} />
      {inJobs && <Jobs selected={jobId} />}
    </>
  );
}
