import { useInfiniteQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { JobDetail, refreshEvery } from "./JobDetail";

export function Jobs({ selected }: { selected: string | undefined }) {
  const list = useInfiniteQuery({
    queryKey: ["jobs"],
    queryFn: ({ pageParam }) => body(api.GET("/api/v1/jobs", { params: { query: { cursor: pageParam, limit: 50 } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    refetchInterval: refreshEvery,
  });
  const jobs = list.data?.pages.flatMap((page) => page.items);
  return (
    <main className="jobs">
      <div>
        {list.error && <p className="note error" role="alert">{list.error.message}</p>}
        <table aria-label="Jobs">
          <thead>
            <tr><th>Name</th><th>State</th><th className="number">Rows read</th><th className="number">Rows written</th><th>Submitted</th></tr>
          </thead>
          <tbody>
            {jobs?.map((job) => (
              <tr key={job.id} aria-current={job.id === selected}>
                <td><a href={`#jobs/${job.id}`}>{job.name}</a></td>
                <td className={job.state}>{job.state}</td>
                <td className="number">{job.report.rowsRead.toLocaleString()}</td>
                <td className="number">{job.report.rowsWritten.toLocaleString()}</td>
                <td>{new Date(job.created).toLocaleString()}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {jobs?.length === 0 && <p className="note">No jobs yet. Submit a script from the <a href="#studio">studio</a>.</p>}
        {list.hasNextPage && <button onClick={() => void list.fetchNextPage()}>Show older jobs</button>}
      </div>
      {selected && <JobDetail key={selected} id={selected} />}
    </main>
  );
}
