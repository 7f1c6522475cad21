package flinksql

import "sluice/catalog"

// ClearDDL is DDL with the secrets. Use planner.Request.Tables instead.
func ClearDDL(o *catalog.Object) string { return create{Object: o}.String() }
