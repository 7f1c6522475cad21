package all

import (
	"context"

	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

var jdbcConnector = connector.Connector{
	Spec:      spec.JDBC,
	NewSource: jdbc.NewSource,
	NewSink:   jdbc.NewSink,
	NewLookup: jdbc.NewFinder,
	Check:     jdbc.Check,
	Describe: func(ctx context.Context, options spec.Options, env connector.Env) (*spec.Description, error) {
		return jdbc.Describe(ctx, env, options)
	},
	Twins: &connector.Twins{
		Create: func(ctx context.Context, original, twin *plan.Table, env connector.Env) error {
			return jdbc.CreateTwin(ctx, env, original, twin)
		},
		Fill: func(ctx context.Context, original, twin *plan.Table, part plan.Part, env connector.Env) (int, error) {
			return jdbc.FillTwin(ctx, env, original, twin, part)
		},
	},
}
