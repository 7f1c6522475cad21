import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";

export const refreshEvery = 1000;

export function JobDetail({ id }: { id: string }) {
  const params = { path: { id } };
  const { data: job, error } = useQuery({
    queryKey: ["job", id],
    queryFn: () => body(api.GET("/api/v1/jobs/{id}", { params })),
    refetchInterval: (query) => !query.state.data?.ended && refreshEvery,
    retry: false,
  });
  const script = useQuery({ queryKey: ["script", id], queryFn: () => body(api.GET("/api/v1/jobs/{id}/script", { params })), retry: false });
  const cancel = useMutation({ mutationFn: () => body(api.POST("/api/v1/jobs/{id}/cancel", { params })) });
  const problem = (error ?? cancel.error)?.message ?? job?.error;
  return (
    <aside aria-label="Job">
      {job && (
        <div className="bar">
          <h2>{job.name}</h2>
          <span className={job.state}>{job.state}</span>
          {!job.ended && <button className="end" disabled={job.cancelling} onClick={() => confirm(`Cancel ${job.name}?`) && cancel.mutate()}>Cancel job</button>}
        </div>
      )}
      {problem && <p className="note error" role="alert">{problem}</p>}
      {job?.report.diagnostics?.map((d, i) => <p className={`note ${d.severity}`} key={i}>Line {d.line}: {d.message} {d.hint}</p>)}
      {job?.report.warnings?.map((warning, i) => <p className="note warning" key={i}>{warning}</p>)}
      {job?.report.printed && <><h3>Last rows printed</h3><pre>{job.report.printed.join("\n")}</pre></>}
      {script.data && <><h3>Script</h3><pre>{script.data.sql}</pre></>}
    </aside>
  );
}
