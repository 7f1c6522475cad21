package main

import _ "sluice/internal/connector/all" // The planner knows only the connectors that are registered.
