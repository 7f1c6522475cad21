import "./tables.css";
import { Route, Switch } from "wouter";
import { PageNeeds } from "../access/Needs";
import { ImportPage } from "./ImportPage";
import { EditTable, NewTable } from "./TableForm";
import { TableList } from "./TableList";
import { TablePage } from "./TablePage";

export default function Tables() {
  return (
    <Switch>
      <Route path="/tables/new">
        <PageNeeds>
          <NewTable />
        </PageNeeds>
      </Route>
      <Route path="/tables/import">
        <PageNeeds>
          <ImportPage />
        </PageNeeds>
      </Route>
      <Route path="/tables/:id/edit">
        {({ id }) => (
          <PageNeeds>
            <EditTable key={id} id={id} />
          </PageNeeds>
        )}
      </Route>
      <Route path="/tables/:id">{({ id }) => <TablePage key={id} id={id} />}</Route>
      <Route component={TableList} />
    </Switch>
  );
}
