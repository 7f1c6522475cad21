package flinkx_test

import _ "sluice/internal/connector/all" // The tests plan scripts, and the planner knows only the connectors that are registered.
